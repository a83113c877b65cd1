#include "supervisor/resources.h"

#include "common/error.h"
#include "common/kernel.h"

#include <sys/resource.h>
#include <sys/sysinfo.h>

#define MB(count) ((rlim_t)(count) << 20)

enum {
    STACK_MB = 8,
    DEEP_STACK_MB = 128, /* contest programs expect to recurse far */
    /* For what is mapped and never touched: libraries, threads' stacks, a runtime's reserves. */
    UNTOUCHED_MB = 1024,
};

/* Never asks for more than the hard limit that was inherited. */
static bool set_limit(pid_t process, int resource, rlim_t value, bool firm,
                      struct sb_error *error) {
    struct rlimit limit;
    if (!sb_check(getrlimit(resource, &limit), "read a resource limit", error))
        return false;
    limit.rlim_cur = value < limit.rlim_max ? value : limit.rlim_max;
    if (firm)
        limit.rlim_max = limit.rlim_cur;
    return sb_check(prlimit(process, resource, &limit, NULL), "set a resource limit", error);
}

/* Where the user's other threads count too, there is room for all on the host and many more. */
static rlim_t task_limit(const struct sb_setup *setup) {
    struct sysinfo host;
    if (setup->layers[SB_LAYER_NAMESPACES] && sb_kernel_counts_tasks_apart())
        return (rlim_t)2 * SB_TASKS;
    return sysinfo(&host) == 0 ? host.procs + (rlim_t)16 * SB_TASKS : RLIM_INFINITY;
}

bool sb_limit_any(struct sb_error *error) {
    /* A core limit of 1, unlike 0, also keeps crashes from the host's crash reporter. */
    return set_limit(0, RLIMIT_CORE, 1, true, error) &&
           set_limit(0, RLIMIT_FSIZE, MB(SB_SCRATCH_MB), true, error) &&
           set_limit(0, RLIMIT_NOFILE, SB_OPEN_FILES, true, error) &&
           set_limit(0, RLIMIT_STACK, MB(STACK_MB), false, error);
}

bool sb_limit_step(pid_t process, const struct sb_setup *setup, const struct sb_step *step,
                   struct sb_error *error) {
    bool whole_space = step->memory_bound == SB_BOUND_ADDRESS_SPACE;
    bool deep = whole_space && step->kind == SB_STEP_CASE;
    return set_limit(process, RLIMIT_CPU, (rlim_t)step->seconds + 2, true, error) &&
           set_limit(process, RLIMIT_NPROC, task_limit(setup), true, error) &&
           (!deep || set_limit(process, RLIMIT_STACK, MB(DEEP_STACK_MB), false, error)) &&
           set_limit(process, whole_space ? RLIMIT_AS : RLIMIT_DATA,
                     MB(step->memory_mb + UNTOUCHED_MB), true, error);
}
