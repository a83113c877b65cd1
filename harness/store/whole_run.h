/* Making a whole run in a results folder from the files of other runs, which stay as they were. A
 * failure leaves no folder behind. */
#pragma once

#include "store/summary.h"

/* The summary of a copy of a run that is whole already. */
summary *whole_run_copy(const char *results, const summary *source, GError **error);

/* Joins an array of the summaries of all the shards of a run, in order and with the same metrics.
 * `whole` has what the merged summary says beyond its scores, and is completed and stored. */
bool whole_run_join(const char *results, const GPtrArray *shards, summary *whole, GError **error);
