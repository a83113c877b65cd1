/* Paired tests, from each unit's share in the two values. A difference's interval leaves out 0
 * exactly when its p is under TM_SIGNIFICANCE. */
#include "engine/evaluator.h"

#include "base/lanes.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The same numbers added in another order differ by less than this share of their sum. */
static const double ROUNDING = 1e-14;

/* The deviations of the items, or else of their passages, under the two systems. */
struct units {
    const double *base, *candidate;
    size_t count;
};

/* Changes are -1, 0 or 1, so their mean and their scatter give the count of those that are not 0.
 */
static double count_changes(double difference, double scatter, double trials) {
    double net = round(difference * trials);
    return fmin(round(scatter + net * net / trials), trials);
}

/* `net` is the gains less the losses. */
static void test_mcnemar(tm_comparison *comparison, double net, double changed, double trials) {
    double gains = (changed + net) / 2;
    double losses = (changed - net) / 2;
    tm_interval interval = tm_paired_proportions(gains, losses, trials);
    comparison->test = "mcnemar";
    comparison->p = tm_mcnemar_p(gains, losses);
    comparison->low = interval.low;
    comparison->high = interval.high;
    comparison->detectable = tm_mcnemar_detectable(changed, trials);
}

static void test_t(tm_comparison *comparison, double units, double degrees) {
    enum { FEWEST_BY_SIGN = 6 }; /* units that must all move one way to rule out chance */
    double difference = comparison->difference;
    double size = fabs(difference);
    if (units < FEWEST_BY_SIGN && comparison->standard_error < 1e-6 * size) {
        comparison->reason = "the few scores all changed by the same amount, which leaves a t-test "
                             "no scatter to go by";
        return;
    }
    comparison->p = size == 0 ? 1 : tm_student_p(size / comparison->standard_error, degrees);
    double reach = tm_student_critical(degrees) * comparison->standard_error;
    /* At the very border, rounding must not set the two at odds. */
    reach = comparison->p < TM_SIGNIFICANCE ? fmin(reach, nextafter(size, 0)) : fmax(reach, size);
    comparison->low = difference - reach;
    comparison->high = difference + reach;
    comparison->detectable = tm_student_detectable(comparison->standard_error, degrees);
}

/*
 * For values that are e to a mean. The test is of the gap between the means, so a perplexity has
 * the p of its cross-entropy. The difference is 2 sinh(gap / 2) e^level, with the level midway
 * between the means. The part of the level that moves with the gap goes into the first factor,
 * which leaves the two independent.
 */
static void test_exponents(tm_comparison *comparison, struct units units) {
    const double WIDEST = 100; /* a reach in the exponent that is far from overflow */
    double count = (double)units.count;
    double gaps = 0, levels = 0, products = 0;
    for (size_t i = 0; i < units.count; i++) {
        double before = units.base[i] / comparison->base;
        double after = units.candidate[i] / comparison->candidate;
        gaps += (after - before) * (after - before);
        levels += (after + before) * (after + before) / 4;
        products += (after - before) * (after + before) / 2;
    }
    tm_comparison gap = *comparison;
    gap.difference = comparison->difference ? log(comparison->candidate / comparison->base) : 0;
    gap.standard_error = comparison->standard_error ? sqrt(gaps / (count * (count - 1))) : 0;
    test_t(&gap, count, count - 1);
    comparison->reason = gap.reason;
    if (gap.reason)
        return;
    double slope = gaps > 0 ? products / gaps : 0;
    double shift = fmax(-WIDEST, fmin(slope * (gap.high - gap.difference), WIDEST));
    double middle = 2 * sinh(gap.difference / 2);
    double from = 2 * sinh(fmax(gap.low / 2, -WIDEST)) / exp(shift);
    double to = 2 * sinh(fmin(gap.high / 2, WIDEST)) * exp(shift);
    double rest = sqrt(fmax(0, levels - slope * products) / (count * (count - 1)));
    double spread = exp(fmin(tm_student_critical(count - 1) * rest, WIDEST));
    tm_interval interval = tm_product_interval(
        (tm_factor){middle, {fmin(middle, fmin(from, to)), fmax(middle, fmax(from, to))}},
        (tm_factor){1, {1 / spread, spread}});
    double level = sqrt(comparison->base) * sqrt(comparison->candidate);
    comparison->p = gap.p;
    comparison->low = level * interval.low;
    comparison->high = level * interval.high;
    comparison->detectable = level * 2 * sinh(gap.detectable / 2);
}

static void test_units(tm_comparison *comparison, struct units units, const tm_scorer *a,
                       const tm_scorer *b) {
    double count = (double)units.count;
    double scatter = tm_squared_distance(units.base, units.candidate, units.count);
    if (sqrt(scatter / count) <=
        ROUNDING * fmax(fabs(comparison->base), fabs(comparison->candidate)))
        scatter = 0;
    comparison->standard_error = sqrt(scatter / (count * (count - 1)));
    double trials = fmin(count, fmin(a->trials ? a->trials : count, b->trials ? b->trials : count));
    if (trials < 2)
        comparison->reason = "a score rests on one item, and a test needs at least two";
    else if (a->is_binary && b->is_binary && a->trials == b->trials)
        test_mcnemar(comparison, round(comparison->difference * trials),
                     count_changes(comparison->difference,
                                   scatter * (trials / count) * (trials / count), trials),
                     trials);
    else if (a->metric.descriptor->is_exponential)
        test_exponents(comparison, units);
    else
        test_t(comparison, trials, trials - 1);
}

/* ---- Means of groups ------------------------------------------------------------------------ */

/* The summed squares of a group's items' changes, each from the group's own change. */
static double group_scatter(const tm_evaluator *base, size_t place, struct units units,
                            double *items) {
    uint32_t group = base->group_order[place];
    size_t start = tm_record_start(base->members.ends, group), end = base->members.ends[group];
    double scatter = 0;
    for (size_t i = start; end - start > 1 && i < end; i++) {
        size_t item = base->members.records[i];
        double change = units.candidate[item] - units.base[item];
        scatter += change * change;
    }
    *items = (double)(end - start);
    return scatter;
}

/*
 * In a mean of groups, an item of a small group weighs more. Changes of unequal weight vary as
 * fewer changes of one weight would (Kish's effective number), and McNemar's test is made on those.
 * With groups of one size it is the exact test.
 */
static void test_weighted_changes(tm_comparison *comparison, const tm_stratum *changes,
                                  size_t groups) {
    double moved = 0, squares = 0, rarity = 0, heaviest = 0;
    for (size_t i = 0; i < groups; i++) {
        double items = changes[i].units, trials = changes[i].trials;
        double error = changes[i].standard_error * trials;
        double scatter = items > 1 ? error * error * (items - 1) / items : 0;
        double changed = count_changes(changes[i].value, scatter, trials);
        double weight = 1 / (trials * (double)groups);
        moved += changed * weight;
        squares += changed * weight * weight;
        rarity += trials * weight * weight;
        heaviest = fmax(heaviest, weight);
    }
    double trials = moved > 0 ? moved / squares : 1 / rarity;
    double changed = fmin(moved, 1) * trials;
    test_mcnemar(comparison, fmax(-changed, fmin(comparison->difference * trials, changed)),
                 changed, trials);
    /* A small group in which nothing changed this time could still move the mean far, so the
     * interval allows for two more changes there. It stays clear of 0 where the test is. */
    double margin = 2 * fmax(0, heaviest - 1 / trials);
    if (comparison->p >= TM_SIGNIFICANCE || comparison->difference < 0)
        comparison->low -= margin;
    if (comparison->p >= TM_SIGNIFICANCE || comparison->difference > 0)
        comparison->high += margin;
}

static bool test_groups(tm_comparison *comparison, const tm_evaluator *base, const tm_scorer *a,
                        const tm_scorer *b, tm_error *error) {
    size_t groups = base->group_sizes.count;
    tm_stratum *changes = malloc(groups * sizeof *changes);
    if (!changes)
        return tm_out_of_memory(error);
    bool is_binary = a->is_binary && b->is_binary;
    for (size_t i = 0; i < groups; i++) {
        tm_stratum before = a->strata[i], after = b->strata[i];
        double items = 0, noise = ROUNDING * fmax(fabs(before.value), fabs(after.value));
        double scatter =
            group_scatter(base, i, (struct units){a->deviations, b->deviations}, &items);
        double variance = sqrt(scatter / items) > noise ? scatter / (items * (items - 1)) : 0;
        double change = fabs(after.value - before.value) > noise ? after.value - before.value : 0;
        changes[i] =
            (tm_stratum){change, sqrt(variance), items, before.trials ? before.trials : items};
        is_binary &= before.trials == after.trials;
    }
    tm_strata_mean mean = tm_average_strata(changes, groups);
    comparison->standard_error = mean.standard_error;
    if (is_binary)
        test_weighted_changes(comparison, changes, groups);
    else
        test_t(comparison, (double)base->items, mean.degrees);
    free(changes);
    return true;
}

/* ---- Comparing ------------------------------------------------------------------------------ */

/* No difference is wider than the range of the two scores. */
static void keep_in_range(tm_comparison *comparison, const tm_scorer *a, const tm_scorer *b) {
    tm_interval first = tm_moments_range(a->moments, a->metric.descriptor);
    tm_interval second = tm_moments_range(b->moments, b->metric.descriptor);
    double width = fmin(fmax(first.high, second.high) - fmin(first.low, second.low), DBL_MAX);
    comparison->low = fmin(comparison->difference, fmax(comparison->low, -width));
    comparison->high = fmax(comparison->difference, fmin(comparison->high, width));
    if (comparison->detectable > width)
        comparison->detectable = INFINITY;
}

/* Groups are numbered as they first appear, so the same items in the same groups have one list. */
static bool have_same_groups(const tm_evaluator *a, const tm_evaluator *b) {
    return a->items == 0 ||
           (memcmp(a->item_groups.data, b->item_groups.data, a->items * sizeof(uint32_t)) == 0 &&
            memcmp(a->group_order, b->group_order, a->group_sizes.count * sizeof(uint32_t)) == 0);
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
    if (base->scorers[metric].averages_groups && !have_same_groups(base, candidate))
        return tm_fail(error, TM_ERROR_INPUT, "the two scores put the items in different groups");
    return true;
}

/* For a loss of a token. A document's first token may go unscored, so its count may differ by 1. */
static bool tokenisers_differ(const tm_scorer *a, const tm_scorer *b, size_t items) {
    if (!tm_weighs_documents(&a->metric) || (a->metric.reads & TM_ROLE(TM_TEXT)))
        return false;
    const double *first = a->columns[1].data;
    const double *second = b->columns[1].data;
    for (size_t item = 0; item < items; item++)
        if (fabs(first[item] - second[item]) > 1)
            return true;
    return false;
}

static const char *why_untestable(const tm_evaluator *base, const tm_evaluator *candidate,
                                  size_t metric, size_t units) {
    const tm_score *before = &base->result->scores[metric];
    const tm_score *after = &candidate->result->scores[metric];
    const tm_scorer *scorer = &base->scorers[metric];
    if (before->reason || after->reason)
        return before->reason ? before->reason : after->reason;
    if (tokenisers_differ(scorer, &candidate->scorers[metric], base->items))
        return "the two have different tokenisers, across which only a loss for each byte or word "
               "compares";
    if (units < 2)
        return scorer->documents ? "a test needs at least two items, or a document that both "
                                   "scores cut into passages"
                                 : "a test needs at least two items";
    bool has_errors = !isnan(before->standard_error) && !isnan(after->standard_error);
    return has_errors ? NULL : "the metric has no standard error";
}

bool tm_compare(const tm_evaluator *base, const tm_evaluator *candidate, size_t metric,
                tm_comparison *comparison, tm_error *error) {
    if (!check_pair(base, candidate, metric, error))
        return false;
    const tm_scorer *a = &base->scorers[metric];
    const tm_scorer *b = &candidate->scorers[metric];
    struct units units = {a->deviations, b->deviations, base->items};
    tm_passages first, second;
    bool is_stratified = a->averages_groups && base->group_sizes.count > 1;
    if (a->documents && !is_stratified &&
        tm_find_passages(&a->metric, a->documents, b->documents, TM_NO_ID, &first) &&
        tm_find_passages(&b->metric, b->documents, a->documents, TM_NO_ID, &second))
        units = (struct units){first.deviations, second.deviations, first.count};

    double before = base->result->scores[metric].value;
    double after = candidate->result->scores[metric].value;
    *comparison = (tm_comparison){before, after, after - before, NAN, NAN, NAN, NAN, NAN, "t"};
    double noise = ROUNDING * fmax(fabs(before), fabs(after));
    if (fabs(comparison->difference) <= noise)
        comparison->difference = 0;
    comparison->reason = why_untestable(base, candidate, metric, units.count);
    if (comparison->reason)
        return true;
    if (!is_stratified)
        test_units(comparison, units, a, b);
    else if (!test_groups(comparison, base, a, b, error))
        return false;
    if (!comparison->reason)
        keep_in_range(comparison, a, b);
    return true;
}
