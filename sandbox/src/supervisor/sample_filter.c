/* Written as BPF because libseccomp cannot compare one argument with several values, and takes
 * longer to build a filter than most samples take to run. The base filter has already checked the
 * architecture. */
#include "supervisor/filter.h"

#include "common/error.h"
#include "common/kernel.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "an argument's low half comes first");

#define ALLOW SECCOMP_RET_ALLOW
#define REFUSE (SECCOMP_RET_ERRNO | EPERM)

static void emit(struct sb_buffer *filter, uint16_t code, uint32_t operand, size_t skip_if_false) {
    struct sock_filter instruction = {code, 0, (uint8_t)skip_if_false, operand};
    sb_buffer_add(filter, &instruction, sizeof instruction);
}

/* What becomes of a call whose first argument passes `test` against one of `values`, and of any
 * other. */
struct rule {
    uint16_t test;
    size_t count;
    int values[4];
    uint32_t then, otherwise;
};

static void add_rule(struct sb_buffer *filter, uint32_t call, const struct rule *rule) {
    emit(filter, BPF_JMP | BPF_JEQ | BPF_K, call, 2 * rule->count + 2);
    emit(filter, BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args), 0);
    for (size_t i = 0; i < rule->count; i++) {
        emit(filter, BPF_JMP | rule->test | BPF_K, (uint32_t)rule->values[i], 1);
        emit(filter, BPF_RET | BPF_K, rule->then, 0);
    }
    emit(filter, BPF_RET | BPF_K, rule->otherwise, 0);
}

static void add_signal_rules(struct sb_buffer *filter, bool kept_inside, pid_t self, pid_t parent) {
    struct rule not_upwards = {BPF_JEQ, 4, {parent, -parent, 1, -1}, REFUSE, ALLOW};
    struct rule only_itself = {BPF_JEQ, 3, {self, -self, 0}, ALLOW, REFUSE};
    const struct rule *rule = kept_inside ? &not_upwards : &only_itself;
    add_rule(filter, SYS_kill, rule);
    add_rule(filter, SYS_tkill, rule);
    add_rule(filter, SYS_tgkill, rule);
}

void sb_filter_build_sample(const struct sb_setup *setup, bool processes, pid_t self, pid_t parent,
                            struct sb_buffer *filter) {
    static const struct rule never = {.otherwise = REFUSE};
    static const struct rule only_threads = {BPF_JSET, 1, {CLONE_THREAD}, ALLOW, REFUSE};
    static const struct rule stay_mortal = {BPF_JEQ, 1, {PR_SET_PDEATHSIG}, REFUSE, ALLOW};
    bool signals_kept_inside =
        setup->layers[SB_LAYER_NAMESPACES] || setup->landlock_abi >= SB_LANDLOCK_SIGNALS;

    emit(filter, BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr), 0);
    add_signal_rules(filter, processes && signals_kept_inside, self, parent);
    add_rule(filter, SYS_setpgid, &never);
    add_rule(filter, SYS_prctl, &stay_mortal);
    if (!processes) {
        add_rule(filter, SYS_clone, &only_threads);
#ifdef SYS_fork
        add_rule(filter, SYS_fork, &never);
        add_rule(filter, SYS_vfork, &never);
#endif
    }
    emit(filter, BPF_RET | BPF_K, ALLOW, 0);
}

bool sb_filter_load(const struct sb_buffer *filter, struct sb_error *error) {
    struct sock_fprog program = {(unsigned short)(filter->size / sizeof(struct sock_filter)),
                                 (struct sock_filter *)filter->data};
    return sb_check(filter->failed ? -1 : prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program),
                    "load a seccomp filter", error);
}
