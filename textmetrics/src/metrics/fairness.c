/* Gaps between groups in a classifier's rates, and flips among items that should be treated alike.
 */
#include "metrics/rates.h"

enum { ODDS = -1 }; /* a kind beside the rates: the wider of the gaps in recall and in FPR */

typedef double outcome_counts[TM_OUTCOMES];

static bool gather_outcomes(tm_slice *slice, const tm_instance *metric, tm_entries *entries) {
    bool has_references = metric->reads & TM_ROLE(TM_REFERENCE);
    return (!has_references || tm_gather_labels(slice, TM_REFERENCE, TM_ACTUAL, entries)) &&
           tm_gather_labels(slice, TM_PREDICTION, TM_PREDICTED, entries) &&
           tm_gather_labels(slice, TM_GROUP, TM_COHORT, entries);
}

static tm_outcome outcome_of(const tm_pool *pool, size_t entry) {
    const uint32_t *actual = pool->labels[TM_ACTUAL];
    return tm_outcome_of(actual && actual[entry] == pool->positive,
                         pool->labels[TM_PREDICTED][entry] == pool->positive);
}

static const void *count_outcomes(const tm_pool *pool) {
    outcome_counts *counts = tm_arena_zeroed(pool->scratch, pool->cohort_count, sizeof *counts);
    for (size_t i = 0; counts && i < pool->size; i++)
        counts[pool->labels[TM_COHORT][i]][outcome_of(pool, i)] += tm_pool_count(pool, i);
    return counts;
}

static const double *counts_of(const tm_pool *pool, size_t group) {
    return (const double *)pool->prepared + group * TM_OUTCOMES;
}

/* The groups with the lowest and highest rate, of those that have one. */
struct gap {
    double size; /* NaN with fewer than two such groups */
    size_t lowest, highest;
    tm_rate low, high;
};

static struct gap widest_gap(const tm_pool *pool, tm_rate_kind kind, bool compat) {
    struct gap gap = {0};
    size_t rated = 0;
    for (size_t group = 0; group < pool->cohort_count; group++) {
        tm_rate rate = tm_rate_of(kind, counts_of(pool, group), compat);
        if (isnan(rate.value))
            continue;
        if (rated == 0 || rate.value < gap.low.value) {
            gap.lowest = group;
            gap.low = rate;
        }
        /* Ties go opposite ways, so that equal rates still have two groups' uncertainty. */
        if (rated++ == 0 || rate.value >= gap.high.value) {
            gap.highest = group;
            gap.high = rate;
        }
    }
    gap.size = rated > 1 ? gap.high.value - gap.low.value : NAN;
    return gap;
}

static struct gap gap_of(const tm_instance *metric, const tm_pool *pool) {
    bool compat = metric->settings->compat;
    if (metric->descriptor->kind != ODDS)
        return widest_gap(pool, metric->descriptor->kind, compat);
    struct gap recall = widest_gap(pool, TM_RECALL, compat);
    struct gap false_alarms = widest_gap(pool, TM_FPR, compat);
    return isnan(recall.size) || recall.size >= false_alarms.size ? recall : false_alarms;
}

static void put_rates(tm_branch *map, const tm_pool *pool, bool compat) {
    tm_branch rates = tm_put_map(map, "rates");
    for (size_t group = 0; group < pool->cohort_count; group++) {
        const double *counts = counts_of(pool, group);
        tm_branch row = tm_put_map(&rates, pool->cohorts[group].name.data);
        tm_rate selection = tm_rate_of(TM_SELECTION, counts, compat);
        tm_put_count(&row, "n", selection.denominator);
        tm_put_number(&row, "selection_rate", selection.value);
        if (!pool->labels[TM_ACTUAL])
            continue;
        tm_put_number(&row, "tpr", tm_rate_of(TM_RECALL, counts, compat).value);
        tm_put_number(&row, "fpr", tm_rate_of(TM_FPR, counts, compat).value);
        tm_put_number(&row, "precision", tm_rate_of(TM_PRECISION, counts, compat).value);
    }
}

static bool estimate_gap(const tm_instance *metric, const tm_pool *pool, tm_estimate *estimate) {
    if (pool->no_positive)
        return tm_mistaken(estimate, pool->no_positive);
    put_rates(&estimate->details, pool, metric->settings->compat);
    struct gap gap = gap_of(metric, pool);
    if (isnan(gap.size))
        return tm_undefined(estimate, "it needs at least two groups whose rates are defined");
    double *influence = tm_new_influence(pool, estimate);
    for (size_t i = 0; influence && i < pool->size; i++) {
        size_t group = pool->labels[TM_COHORT][i];
        tm_outcome outcome = outcome_of(pool, i);
        influence[i] = (group == gap.highest ? gap.high.slopes[outcome] : 0) -
                       (group == gap.lowest ? gap.low.slopes[outcome] : 0);
    }
    estimate->value = gap.size;
    return influence;
}

static bool gather_pairs(tm_slice *slice, const tm_instance *metric, tm_entries *entries) {
    (void)metric;
    return tm_gather_labels(slice, TM_PREDICTION, TM_PREDICTED, entries) &&
           tm_gather_labels(slice, TM_PAIR, TM_COHORT, entries);
}

/* The items that share a pair label. */
struct pair {
    size_t size, first;
    bool flips;
};

static struct pair *find_pairs(const tm_pool *pool) {
    const uint32_t *predicted = pool->labels[TM_PREDICTED];
    struct pair *pairs = tm_arena_zeroed(pool->scratch, pool->cohort_count, sizeof *pairs);
    for (size_t i = 0; pairs && i < pool->size; i++) {
        uint32_t id = pool->labels[TM_COHORT][i];
        if (pool->cohorts[id].key.size == 0)
            continue; /* not marked as one of a pair */
        if (pairs[id].size++ == 0)
            pairs[id].first = i;
        pairs[id].flips |= predicted[i] != predicted[pairs[id].first];
    }
    return pairs;
}

/* A pair is one trial, so its first item carries all its influence. */
static bool estimate_flips(const tm_instance *metric, const tm_pool *pool, tm_estimate *estimate) {
    (void)metric;
    const struct pair *pairs = find_pairs(pool);
    double *influence = tm_arena_zeroed(pool->scratch, pool->size, sizeof *influence);
    if (!pairs || !influence)
        return false;
    double flips = 0;
    for (size_t id = 0; id < pool->cohort_count; id++) {
        estimate->trials += pairs[id].size > 1;
        flips += pairs[id].flips;
    }
    if (estimate->trials == 0)
        return tm_undefined(estimate, "no two items share a pair label");
    estimate->value = flips / estimate->trials;
    estimate->has_fixed_trials = true;
    estimate->influence = influence;
    for (size_t id = 0; id < pool->cohort_count; id++)
        if (pairs[id].size > 1)
            influence[pairs[id].first] = (pairs[id].flips - estimate->value) / estimate->trials;
    tm_put_count(&estimate->details, "pairs", estimate->trials);
    return true;
}

#define GAP(name, meaning, input, reads, rate)                                                     \
    {                                                                                              \
        {name,     "fairness", "the largest gap between groups in " meaning, input,                \
         "0 to 1", true,       .roles = (reads) | TM_ROLE(TM_GROUP)},                              \
            rate, .high = 1, .sign = tm_sign_rate, .estimate = estimate_gap                        \
    }
#define ERROR_GAP(name, meaning, rate)                                                             \
    GAP(name, meaning, "predicted and reference labels, and groups", TM_PREDICTION_AND_REFERENCE,  \
        rate)

static const tm_descriptor selection_gaps[] = {
    GAP("demographic_parity", "the share predicted positive", "predicted labels and groups",
        TM_ROLE(TM_PREDICTION), TM_SELECTION),
};

static const tm_descriptor error_gaps[] = {
    ERROR_GAP("equal_opportunity", "the true positive rate", TM_RECALL),
    ERROR_GAP("equalized_odds", "the true or the false positive rate", ODDS),
    ERROR_GAP("predictive_parity", "precision", TM_PRECISION),
};

static const tm_descriptor flips[] = {
    {{"flip_rate", "fairness", "the share of counterfactual or similar pairs predicted differently",
      "predicted labels and pair labels", "0 to 1", true,
      .roles = TM_ROLE(TM_PREDICTION) | TM_ROLE(TM_PAIR)},
     .high = 1,
     .estimate = estimate_flips},
};

#define COHORT_LABELS (TM_LABEL(TM_PREDICTED) | TM_LABEL(TM_COHORT))

static const tm_pooling selections = {COHORT_LABELS, .gather = gather_outcomes,
                                      .prepare = count_outcomes};
static const tm_pooling outcomes = {COHORT_LABELS | TM_LABEL(TM_ACTUAL), .gather = gather_outcomes,
                                    .prepare = count_outcomes};
static const tm_pooling pairs = {COHORT_LABELS, .has_small_cohorts = true, .gather = gather_pairs};

const tm_family tm_selection_gap_family = {selection_gaps, TM_COUNT(selection_gaps),
                                           .pooling = &selections};
const tm_family tm_error_gap_family = {error_gaps, TM_COUNT(error_gaps), .pooling = &outcomes};
const tm_family tm_flip_family = {flips, TM_COUNT(flips), .pooling = &pairs};
