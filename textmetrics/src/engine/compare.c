/* Paired tests, from each item's share in the two values. */
#include "engine/evaluator.h"

#include "base/lanes.h"
#include "stats/inference.h"

#include <math.h>
#include <string.h>

/* The standard errors that take the power of a test from a half to four fifths. */
static const double POWER_MARGIN = 0.8416212335729143;

/* Changes are -1, 0 or 1, so their sum and their scatter give the count of each. */
static void test_mcnemar(tm_comparison *comparison, double scatter, double items) {
    double net = round(comparison->difference * items);
    double changed = round(scatter + net * net / items);
    double gains = (changed + net) / 2;
    double losses = (changed - net) / 2;
    tm_interval interval = tm_paired_proportions(gains, losses, items);
    double critical = tm_student_critical(INFINITY);
    comparison->test = "mcnemar";
    comparison->p = tm_mcnemar_p(gains, losses);
    comparison->low = fmin(interval.low, comparison->difference);
    comparison->high = fmax(interval.high, comparison->difference);
    comparison->detectable = (interval.high - interval.low) / 2 * (1 + POWER_MARGIN / critical);
}

static void test_t(tm_comparison *comparison, double items, double range) {
    double difference = comparison->difference;
    double critical = tm_student_critical(items - 1);
    double reach = critical * comparison->standard_error;
    comparison->p =
        difference == 0 ? 1 : tm_student_p(difference / comparison->standard_error, items - 1);
    comparison->low = fmax(difference - reach, -range);
    comparison->high = fmin(difference + reach, range);
    comparison->detectable = reach + POWER_MARGIN * comparison->standard_error;
}

static bool check_pair(const tm_evaluator *base, const tm_evaluator *candidate, size_t metric,
                       tm_error *error) {
    if (!tm_evaluator_stats(base, metric) || !tm_evaluator_stats(candidate, metric))
        return tm_fail(error, TM_ERROR_INPUT,
                       "a comparison needs finished evaluators that kept the metric's statistics");
    const char *signature = base->scorers[metric].signature;
    if (strcmp(signature, candidate->scorers[metric].signature) != 0)
        return tm_fail(error, TM_ERROR_INPUT, "the scores have unlike settings: %s and %s",
                       signature, candidate->scorers[metric].signature);
    if (base->items != candidate->items)
        return tm_fail(error, TM_ERROR_INPUT, "the scores are of %zu and of %zu items", base->items,
                       candidate->items);
    return true;
}

static const char *why_untestable(const tm_evaluator *evaluator, size_t metric) {
    const tm_score *score = &evaluator->result->scores[metric];
    if (score->reason)
        return score->reason;
    if (evaluator->items < 2)
        return "a test needs at least two items";
    return isnan(score->standard_error) ? "the metric has no standard error" : NULL;
}

bool tm_compare(const tm_evaluator *base, const tm_evaluator *candidate, size_t metric,
                tm_comparison *comparison, tm_error *error) {
    if (!check_pair(base, candidate, metric, error))
        return false;
    double before = base->result->scores[metric].value;
    double after = candidate->result->scores[metric].value;
    *comparison = (tm_comparison){before, after, after - before, NAN, NAN, NAN, NAN, NAN, "t"};
    comparison->reason = why_untestable(base, metric);
    if (!comparison->reason)
        comparison->reason = why_untestable(candidate, metric);
    if (comparison->reason)
        return true;
    const tm_scorer *a = &base->scorers[metric];
    const tm_scorer *b = &candidate->scorers[metric];
    double items = (double)base->items;
    double scatter = tm_squared_distance(a->deviations, b->deviations, base->items);
    comparison->standard_error = sqrt(scatter / (items * (items - 1)));
    if (a->is_binary && b->is_binary)
        test_mcnemar(comparison, scatter, items);
    else
        test_t(comparison, items, a->metric.descriptor->high - a->metric.descriptor->low);
    return true;
}
