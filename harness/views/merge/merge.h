/* Gathering runs made elsewhere into a results folder: shards are joined, and whole runs copied. */
#pragma once

#include "store/summary.h"

struct merge_request {
    const char *results;
    const GPtrArray *sources; /* the paths of run folders and results folders */
    bool allow_mixed;         /* shards may differ in served model and interpreter */
    bool quiet;
};

/* Adds the new summary of each run to `made`. One run's trouble does not stop the others: the last
 * is the error, and any before it go to standard error. */
bool merge_runs(const struct merge_request *request, GPtrArray *made, GError **error);
