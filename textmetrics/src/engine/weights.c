/* A metric's value as a weighted mean of its items' scores. */
#include "engine/evaluator.h"

/* What an item counts for within its group: its checks, say, where those are pooled. */
static double size_of(const tm_scorer *scorer, size_t item) {
    bool is_ratio = scorer->metric.descriptor->value == tm_ratio;
    return is_ratio ? ((const double *)scorer->columns[1].data)[item] : 1;
}

/* Shares `total` among some items, which are the first `count` where `items` is NULL. */
static void share_out(const tm_scorer *scorer, const size_t *items, size_t count, double total,
                      double *weights) {
    double sizes = 0;
    for (size_t i = 0; i < count; i++)
        sizes += size_of(scorer, items ? items[i] : i);
    for (size_t i = 0; i < count; i++) {
        size_t item = items ? items[i] : i;
        weights[item] = sizes > 0 ? size_of(scorer, item) * total / sizes : 0;
    }
}

bool tm_item_weights(const tm_evaluator *evaluator, size_t metric, double *weights, double *width,
                     tm_error *error) {
    if (!tm_evaluator_item_scores(evaluator) || metric >= evaluator->scorer_count)
        return tm_fail(error, TM_ERROR_INPUT,
                       "weights need a metric of a finished evaluator that kept its statistics");
    const tm_scorer *scorer = &evaluator->scorers[metric];
    const tm_descriptor *descriptor = scorer->metric.descriptor;
    if (tm_is_pooled(scorer) || descriptor->has_no_item_score || scorer->metric.unavailable)
        return tm_fail(error, TM_ERROR_METRIC, "%s gives no score to a single item",
                       scorer->metric.name);
    if (descriptor->value && descriptor->value != tm_ratio)
        return tm_fail(error, TM_ERROR_METRIC, "%s is not the mean of its items' scores",
                       scorer->metric.name);
    /* The weights must hold for another model's outputs too. */
    if (descriptor->value && descriptor->info.roles & TM_ROLE(TM_PREDICTION) &&
        !descriptor->info.counts_samples)
        return tm_fail(error, TM_ERROR_METRIC,
                       "what an item counts for in %s depends on its output", scorer->metric.name);

    tm_interval range = tm_moments_range(scorer->moments, descriptor);
    *width = range.high - range.low;
    double items = (double)evaluator->items;
    if (!scorer->averages_groups) {
        share_out(scorer, NULL, evaluator->items, items, weights);
        return true;
    }
    const tm_by_group *members = &evaluator->members;
    size_t groups = evaluator->group_sizes.count;
    for (size_t group = 0; group < groups; group++) {
        size_t start = tm_record_start(members->ends, group);
        share_out(scorer, members->records + start, members->ends[group] - start,
                  items / (double)groups, weights);
    }
    return true;
}
