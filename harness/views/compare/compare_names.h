/* Two names, compared on every task that both have and on each of its groups. */
#pragma once

#include "store/catalog.h"
#include "views/compare/compare.h"

struct names_request {
    const GArray *catalog;
    const char *base, *candidate; /* as the runs have them */
    const char *metrics;          /* separated by commas; NULL is the first of each task's BASE */
    const GPtrArray *tasks;       /* empty for all */
    bool hides_folders; /* reasons give a run's own name and not its path, to be published */
};

/*
 * New, as --json prints it, with the keys in docs/compare-models.md:
 *
 *     {format, base, new, outcome, verdict, tasks: [COMPARISON],
 *      left_out: [{task, reason, status}]}
 *
 * Each comparison is that of compare_runs, by group and corrected by correct_tests. A `status` is
 * the exit status that the task's comparison alone would have, and 0 where none was called for. The
 * compared runs of `candidate` are added to `compared`, an array that frees summaries.
 */
json_t *compare_names(const struct names_request *request, GPtrArray *compared, GError **error);

/* Fails with the status of a task that should have been compared and was not. */
bool require_all_compared(const json_t *outcome, GError **error);
