/* A run whose outputs come from an earlier run. */
#pragma once

#include "run/run.h"

/* New: a run that is scored but not yet stored, and the sum that run_store takes. `earlier` is a
 * run folder or TASK/NAME, and `name` is NULL to keep its name. */
run *replay_run(const plan *self, const char *earlier, const char *name, struct items_sum *sum,
                GError **error);
