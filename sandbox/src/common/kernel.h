/* What the running kernel can do. */
#pragma once

#include <stdbool.h>

/* The first versions of Landlock that control each of these. */
enum { SB_LANDLOCK_REFER = 2, SB_LANDLOCK_TRUNCATE = 3, SB_LANDLOCK_SIGNALS = 6 };

/* The version of Landlock; negative, with errno set, when there is none. */
int sb_landlock_abi(void);

/* Whether RLIMIT_NPROC counts a user namespace's tasks apart from the user's others. */
bool sb_kernel_counts_tasks_apart(void);

/* Whether a PID namespace has a pid_max of its own. Before that, the setting was the host's. */
bool sb_kernel_caps_ids_apart(void);
