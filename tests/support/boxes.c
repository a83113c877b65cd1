#include "support/boxes.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <sched.h>
#include <seccomp.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOBODY = 65534, HIGH_DESCRIPTOR = 100 };

static char supervisor[PATH_MAX] = ASSAY_PROGRAM;
static bool first_landlock;

void refuse_call(const char *name, int error_number) {
    scmp_filter_ctx rules = seccomp_init(SCMP_ACT_ALLOW);
    int call = seccomp_syscall_resolve_name(name);
    ck_assert_int_eq(seccomp_rule_add(rules, SCMP_ACT_ERRNO((unsigned)error_number), call, 0), 0);
    ck_assert_int_eq(seccomp_load(rules), 0);
    seccomp_release(rules);
}

static bool write_setting(const char *path, const char *text) {
    int file = open(path, O_WRONLY);
    bool written = file >= 0 && write(file, text, strlen(text)) > 0;
    return file >= 0 && close(file) == 0 && written;
}

static bool enter_as_root(int namespaces) {
    g_autofree char *users = g_strdup_printf("0 %u 1", geteuid());
    g_autofree char *groups = g_strdup_printf("0 %u 1", getegid());
    return unshare(CLONE_NEWUSER | namespaces) == 0 &&
           write_setting("/proc/self/setgroups", "deny") &&
           write_setting("/proc/self/uid_map", users) &&
           write_setting("/proc/self/gid_map", groups);
}

static bool succeeds_in_child(bool (*attempt)(void)) {
    pid_t child = fork();
    if (child == 0)
        _exit(!attempt());
    int status = 0;
    ck_assert(child > 0 && waitpid(child, &status, 0) == child);
    return status == 0;
}

static bool mount_proc(void) {
    return mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL) == 0;
}

static bool use_namespaces(void) {
    return enter_as_root(CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET) &&
           succeeds_in_child(mount_proc);
}

/* The kernel is asked, and not the sandbox, so that a fault of the sandbox cannot excuse a test. */
static void need_namespaces(void) {
    if (!succeeds_in_child(use_namespaces))
        skip_test("this host refuses user namespaces");
}

static void become_root(void) {
    if (geteuid() == 0)
        return;
    need_namespaces();
    ck_assert(enter_as_root(0));
}

/* The program and root's own tools may lie where no other user can reach them. */
static void become_user(void) {
    if (geteuid() != 0)
        return;
    int program = fcntl(open(ASSAY_PROGRAM, O_PATH | O_CLOEXEC), F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR);
    g_snprintf(supervisor, sizeof supervisor, "/proc/self/fd/%d", program);
    g_setenv("PATH", "/usr/local/bin:/usr/bin:/bin", true);
    if (chown(".", NOBODY, NOBODY) != 0 || setgroups(0, NULL) != 0 || setgid(NOBODY) != 0 ||
        setuid(NOBODY) != 0 || prctl(PR_SET_DUMPABLE, 1) != 0)
        skip_unless_in_ci("this root cannot become an ordinary user");
}

static void need_layers(bool namespaces, bool landlock) {
    struct sb_layers layers;
    struct sb_error error;
    ck_assert_msg(sb_layers_probe(supervisor, &layers, &error), "%s", error.message);
    ck_assert(namespaces || !layers.active[SB_LAYER_NAMESPACES]);
    ck_assert(landlock || !layers.active[SB_LAYER_LANDLOCK]);
    ck_assert_msg(!namespaces || layers.active[SB_LAYER_NAMESPACES], "%s",
                  layers.reason[SB_LAYER_NAMESPACES]);
    if (landlock && !layers.active[SB_LAYER_LANDLOCK])
        skip_unless_in_ci(layers.reason[SB_LAYER_LANDLOCK]);
}

void prefer_system_tools(void) {
    g_autofree char *built = g_path_get_dirname(ASSAY_PROGRAM);
    g_autofree char *path = g_strjoin(":", built, "/usr/bin", g_getenv("PATH"), NULL);
    g_setenv("PATH", path, true);
}

void become_host(enum host host) {
    bool user = host == HOST_USER || host == HOST_USER_WITHOUT_NAMESPACES;
    bool root = host == HOST_ROOT || host == HOST_ROOT_WITHOUT_NAMESPACES;
    bool landlock = host != HOST_WITHOUT_LANDLOCK && host != HOST_WITHOUT_NETWORK_NAMESPACE;
    bool namespaces = host == HOST_ROOT || host == HOST_USER || !landlock;
    if (user)
        become_user();
    if (root)
        become_root();
    if (namespaces)
        need_namespaces();
    if (!namespaces)
        refuse_call("unshare", EPERM);
    /* Each user namespace has this setting for itself, so the machine's stays as it is. */
    if (host == HOST_WITHOUT_NETWORK_NAMESPACE)
        ck_assert(enter_as_root(0) && write_setting("/proc/sys/user/max_net_namespaces", "0"));
    if (!landlock)
        refuse_call("landlock_create_ruleset", ENOSYS);
    first_landlock = host == HOST_FIRST_LANDLOCK;
    g_autofree char *temporary = g_canonicalize_filename("tmp", NULL);
    ck_assert_int_eq(g_mkdir_with_parents(temporary, 0700), 0);
    g_setenv("TMPDIR", temporary, true);
    prefer_system_tools();
    need_layers(namespaces, landlock);
}

test_box *test_box_new(const struct sb_language *language, bool unsafe) {
    test_box *self = g_new0(test_box, 1);
    self->language = *language;
    g_autofree char *cache =
        g_build_filename(g_getenv("XDG_CACHE_HOME"), "assay", "toolchains", NULL);
    struct sb_options options = {&self->language, cache, supervisor, unsafe};
    struct sb_error error;
    self->runner = sb_runner_new(&options, &error);
    ck_assert_msg(self->runner, "%s", error.message);
    /* No filter can change the version that the kernel reports. */
    if (first_landlock)
        ((struct sb_layers *)sb_runner_layers(self->runner))->landlock_abi = 1;
    self->box = sb_box_new(self->runner);
    return self;
}

void test_box_free(test_box *self) {
    sb_box_free(self->box);
    sb_runner_free(self->runner);
    g_free(self);
}

test_box *test_box_for(const char *language) {
    const struct sb_language *row = sb_language_find(language);
    g_autofree char *tool = g_find_program_in_path(row->tool);
    if (!tool)
        skip_unless_in_ci(g_strconcat(row->tool, " is not on PATH", NULL));
    return test_box_new(row, false);
}

char *need_pytest(void) {
    g_autoptr(outcome) found = shell("for python in /usr/bin/python3 python3; do "
                                     "$python -c 'import pytest' && printf $python && break; done");
    if (!found->out[0])
        skip_unless_in_ci("no Python has pytest");
    return g_strdup(found->out);
}

struct sb_text as_text(const char *string) {
    return (struct sb_text){string, string ? strlen(string) : 0};
}

static bool is_expected(void *cases, size_t index, struct sb_text output) {
    g_autofree char *text = g_strndup(output.data, output.size);
    return g_str_equal(g_strstrip(text), ((const struct sb_case *)cases)[index].expected.data);
}

enum sb_verdict test_box_run(test_box *self, const char *source, const char *tests,
                             const struct sb_program *program) {
    struct sb_program whole = program ? *program : (struct sb_program){0};
    whole.source = as_text(source);
    whole.tests = as_text(tests);
    if (!whole.accept) {
        whole.accept = is_expected;
        whole.context = (void *)whole.cases;
    }
    sb_box_run(self->box, &whole, &self->result);
    return self->result.verdict;
}

void assert_verdict(test_box *self, const char *source, const char *tests,
                    const struct sb_program *program, enum sb_verdict wanted) {
    enum sb_verdict verdict = test_box_run(self, source, tests, program);
    ck_assert_msg(verdict == wanted, "%.900s\n%.600s\nwanted %s, got %s: %s", source,
                  tests ? tests : "", sb_verdict_name(wanted), sb_verdict_name(verdict),
                  self->result.detail);
}
