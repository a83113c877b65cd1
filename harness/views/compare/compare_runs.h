/* Comparing two stored runs, or saying why that cannot be done and how to mend it. */
#pragma once

#include "store/summary.h"

/*
 * New: as compare_statistics gives it, with `base_dir`, `new_dir` and `differences`, a list of what
 * else sets the runs apart. `metrics` are separated by commas; NULL is all that both runs have.
 * `results` is only for the command that an error suggests.
 */
json_t *compare_runs(const char *results, const summary *base, const summary *candidate,
                     const char *metrics, GError **error);
