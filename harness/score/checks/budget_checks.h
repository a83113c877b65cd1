/* The checks of what an answer cost: `latency` and `tokens`. */
#pragma once

#include "task/task.h"

/* Whether a scorer is one of them. */
bool check_reads_cost(const struct scorer_spec *spec);
