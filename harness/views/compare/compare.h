/* The paired comparison of two systems on the same items. */
#pragma once

#include "store/summary.h"

/* One side: statistics that were kept, with ids. */
struct contender {
    const char *name;
    const statistics *statistics;
};

/*
 * Both have the same metrics. Items are paired by id, and those that one side skipped are left out
 * of both. New, as --json prints it:
 *
 *     {format, task, base, new, n, unpaired, metrics: {NAME: {base, new, difference, stderr, ci95,
 *      p, test, detectable, lower_is_better, outcome, verdict, gained, lost}}}
 *
 * `outcome` is "better", "worse", "inconclusive" or "untested", and `verdict` says it in a
 * sentence. Where `lower_is_better` is null the first two are "higher" and "lower", and a rise is a
 * gain. `gained` and `lost` are {count, items: [{id, base, new}]}, the largest changes first.
 */
json_t *compare_statistics(const char *task, struct contender base, struct contender candidate,
                           GError **error);

struct compare_request {
    const char *metrics; /* separated by commas; NULL is all that both runs have */
    /* For the commands that a refusal suggests: the folder, and the options given to `compare`.
     * With no folder it suggests none. */
    const char *results;
    const GPtrArray *options;
    bool by_group; /* each metric also gets `groups`, from compare_groups */
};

/* New: the same for two stored runs, with `base_dir`, `new_dir` and `differences`, a list of what
 * else sets them apart. */
json_t *compare_runs(const struct compare_request *request, const summary *base,
                     const summary *candidate, GError **error);

/* One line of JSON, or a table and verdicts for a person. */
void comparison_print(const json_t *comparison, bool json);

/* "table", "json" and "markdown", and then NULL. */
extern const char *const comparison_formats[];

/* The same in any of those, also for what compare_names gives. */
void comparison_print_as(const json_t *comparison, const char *format);
