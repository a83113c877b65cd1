/* The kernel's resource limits. They stand behind the watch, which gives the exact verdicts. */
#pragma once

#include "common/wire.h"

#include <sys/types.h>

/* Limits this process as every confined one is. */
bool sb_limit_any(struct sb_error *error);

/* Limits a process (0: this one) for a step. */
bool sb_limit_step(pid_t process, const struct sb_setup *setup, const struct sb_step *step,
                   struct sb_error *error);
