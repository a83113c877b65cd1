/* The run that --against names, checked against a plan and paired with its items. */
#pragma once

#include "run/plan.h"
#include "score/meters.h"

struct baseline_item {
    double score;  /* NaN where the run has none, or the item is not chosen */
    double weight; /* as from tm_item_weights */
};

typedef struct baseline {
    summary *run;
    const struct score *score;   /* its score by the metric that ranks the plan */
    struct baseline_item *items; /* by position */
    double width;                /* of the range of an item's score */
    double bound;                /* of a weighted difference */
} baseline;

/* Refuses a run with other items or scoring, and a metric that cannot be tested item by item.
 * `chosen` has the positions (size_t) that the new run covers, and `outputs` says what it will
 * have. */
baseline *baseline_open(const plan *self, const GArray *chosen, struct meter_request outputs,
                        GError **error);
void baseline_free(baseline *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(baseline, baseline_free)
