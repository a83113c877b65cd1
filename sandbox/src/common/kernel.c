#include "common/kernel.h"

#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

int sb_landlock_abi(void) {
    enum { QUERY_VERSION = 1 };
    return (int)syscall(SYS_landlock_create_ruleset, NULL, 0, QUERY_VERSION);
}

static bool is_at_least(long major, long minor) {
    struct utsname system;
    if (uname(&system) != 0)
        return false;
    char *rest = NULL;
    long found = strtol(system.release, &rest, 10);
    return found > major || (found == major && *rest == '.' && strtol(rest + 1, NULL, 10) >= minor);
}

bool sb_kernel_counts_tasks_apart(void) {
    return is_at_least(5, 14);
}

bool sb_kernel_caps_ids_apart(void) {
    return is_at_least(6, 14);
}
