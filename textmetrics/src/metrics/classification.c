/* Metrics of the confusion matrix. All but the binary rates need only its margins and diagonal. */
#include "metrics/rates.h"

#include "base/utf8.h"

/* Details grow with the classes, the matrix with their square, and are left out past these. */
enum { MAX_TABLE_CLASSES = 2000, MAX_MATRIX_CLASSES = 200 };

/* What a failed row predicts. It is always wrong, and is no class to average over. */
#define NO_OUTPUT TM_TEXT_OF("(no output)")

/* One class's counts, or the slopes of a value in them. */
struct margin {
    double actual, predicted, hits;
};

struct margins {
    double size, hits;
    uint32_t no_output; /* TM_NO_ID when every row has an output */
    struct margin of[];
};

static bool gather(tm_slice *slice, const tm_instance *metric, tm_entries *entries) {
    (void)metric;
    if (!tm_gather_labels(slice, TM_REFERENCE, TM_ACTUAL, entries))
        return false;
    uint32_t *predicted = tm_slice_labels(slice, TM_PREDICTION, &entries->spellings);
    entries->labels[TM_PREDICTED] = predicted;
    if (!predicted || !slice->failed)
        return predicted;
    const uint32_t *no_output = tm_slice_spell(slice, &NO_OUTPUT, 1, &entries->spellings);
    for (size_t row = 0; no_output && row < slice->rows; row++)
        if (slice->failed[row])
            predicted[row] = *no_output;
    return no_output;
}

static const void *prepare(const tm_pool *pool) {
    struct margins *margins = tm_arena_zeroed(
        pool->scratch, 1, sizeof *margins + pool->class_count * sizeof(struct margin));
    if (!margins)
        return NULL;
    for (size_t i = 0; i < pool->size; i++) {
        uint32_t actual = pool->labels[TM_ACTUAL][i];
        uint32_t predicted = pool->labels[TM_PREDICTED][i];
        double count = tm_pool_count(pool, i);
        double hits = actual == predicted ? count : 0;
        margins->size += count;
        margins->hits += hits;
        margins->of[actual].actual += count;
        margins->of[actual].hits += hits;
        margins->of[predicted].predicted += count;
    }
    margins->no_output = TM_NO_ID;
    for (uint32_t id = 0; id < pool->class_count; id++)
        if (tm_same_text(pool->classes[id].key, NO_OUTPUT) && margins->of[id].actual == 0)
            margins->no_output = id;
    return margins;
}

/* Precision, recall and F1 are all a class's hits over a mix of its two margins. */
static double actual_share(tm_rate_kind kind) {
    return kind == TM_F1 ? 0.5 : kind == TM_RECALL;
}

static double class_denominator(const struct margin *margin, tm_rate_kind kind) {
    return actual_share(kind) * margin->actual + (1 - actual_share(kind)) * margin->predicted;
}

/* 0 where it is undefined, as in scikit-learn: a class never predicted must lower the average. */
static double class_rate(const struct margin *margin, tm_rate_kind kind) {
    return margin->hits > 0 ? margin->hits / class_denominator(margin, kind) : 0;
}

/* ---- Details ---- */

static void put_classes(tm_branch *map, const tm_pool *pool) {
    const struct margins *margins = pool->prepared;
    tm_branch classes = tm_put_map(map, "classes");
    for (uint32_t id = 0; id < pool->class_count; id++) {
        if (id == margins->no_output)
            continue;
        tm_branch row = tm_put_map(&classes, pool->classes[id].name.data);
        tm_put_number(&row, "precision", class_rate(&margins->of[id], TM_PRECISION));
        tm_put_number(&row, "recall", class_rate(&margins->of[id], TM_RECALL));
        tm_put_number(&row, "f1", class_rate(&margins->of[id], TM_F1));
        tm_put_count(&row, "support", margins->of[id].actual);
    }
}

static bool put_confusion(tm_branch *map, const tm_pool *pool) {
    size_t side = pool->class_count;
    double *cells = tm_arena_zeroed(pool->scratch, side * side, sizeof *cells);
    if (!cells)
        return false;
    for (size_t i = 0; i < pool->size; i++)
        cells[pool->labels[TM_ACTUAL][i] * side + pool->labels[TM_PREDICTED][i]] +=
            tm_pool_count(pool, i);
    tm_branch confusion = tm_put_map(map, "confusion");
    tm_branch labels = tm_put_list(&confusion, "labels");
    tm_branch counts = tm_put_list(&confusion, "counts");
    for (size_t actual = 0; actual < side; actual++) {
        tm_put_text(&labels, NULL, pool->classes[actual].name.data);
        tm_branch row = tm_put_list(&counts, NULL);
        for (size_t predicted = 0; predicted < side; predicted++)
            tm_put_count(&row, NULL, cells[actual * side + predicted]);
    }
    return true;
}

static bool put_details(const tm_pool *pool, tm_estimate *estimate) {
    if (!estimate->is_first || pool->class_count > MAX_TABLE_CLASSES)
        return true;
    put_classes(&estimate->details, pool);
    return pool->class_count > MAX_MATRIX_CLASSES || put_confusion(&estimate->details, pool);
}

/* ---- One class against the rest ---- */

static tm_outcome outcome_of(const tm_pool *pool, size_t entry) {
    const struct margins *margins = pool->prepared;
    bool actual = pool->labels[TM_ACTUAL][entry] == pool->positive;
    uint32_t predicted = pool->labels[TM_PREDICTED][entry];
    return tm_outcome_of(actual,
                         predicted == margins->no_output ? !actual : predicted == pool->positive);
}

static bool estimate_binary(const tm_instance *metric, const tm_pool *pool, tm_estimate *estimate) {
    if (pool->no_positive)
        return tm_mistaken(estimate, pool->no_positive);
    double *influence = tm_new_influence(pool, estimate);
    if (!influence || !put_details(pool, estimate))
        return false;
    double counts[TM_OUTCOMES] = {0};
    for (size_t i = 0; i < pool->size; i++)
        counts[outcome_of(pool, i)] += tm_pool_count(pool, i);
    tm_rate rate = tm_rate_of(metric->descriptor->kind, counts, metric->settings->compat);
    if (isnan(rate.value))
        return tm_undefined(estimate, rate.undefined);
    for (size_t i = 0; i < pool->size; i++)
        influence[i] = rate.slopes[outcome_of(pool, i)];
    estimate->value = rate.value;
    if (metric->descriptor->kind != TM_F1)
        estimate->trials = rate.denominator;
    else if (rate.value == 0 || rate.value == 1)
        estimate->trials = counts[TM_TP] + counts[TM_FP] + counts[TM_FN];
    estimate->has_fixed_trials =
        metric->descriptor->kind != TM_F1 && metric->descriptor->kind != TM_PRECISION;
    return true;
}

/* ---- All classes at once ---- */

/* Sets the value, or a reason, and the value's slopes in each class's counts at a fixed size. */
typedef void formula(const tm_instance *metric, const tm_pool *pool, struct margin *slopes,
                     tm_estimate *estimate);

static bool estimate_by(formula *apply, const tm_instance *metric, const tm_pool *pool,
                        tm_estimate *estimate) {
    const struct margins *margins = pool->prepared;
    struct margin *slopes = tm_arena_zeroed(pool->scratch, pool->class_count, sizeof *slopes);
    double *influence = tm_new_influence(pool, estimate);
    if (!slopes || !influence)
        return false;
    apply(metric, pool, slopes, estimate);
    if (estimate->value == 1)
        estimate->trials = margins->size;
    /* Scaling every count leaves the value as it is, so the influence must add up to 0. */
    double mean = 0;
    for (size_t id = 0; id < pool->class_count; id++) {
        const struct margin *counts = &margins->of[id];
        mean += (slopes[id].actual * counts->actual + slopes[id].predicted * counts->predicted +
                 slopes[id].hits * counts->hits) /
                margins->size;
    }
    for (size_t i = 0; i < pool->size; i++) {
        const struct margin *actual = &slopes[pool->labels[TM_ACTUAL][i]];
        const struct margin *predicted = &slopes[pool->labels[TM_PREDICTED][i]];
        influence[i] =
            actual->actual + predicted->predicted + (actual == predicted ? actual->hits : 0) - mean;
    }
    return put_details(pool, estimate);
}

/* With one label an item, all three micro averages are the accuracy. */
static void micro(const tm_instance *metric, const tm_pool *pool, struct margin *slopes,
                  tm_estimate *estimate) {
    (void)metric;
    const struct margins *margins = pool->prepared;
    for (size_t id = 0; id < pool->class_count; id++)
        slopes[id].hits = 1 / margins->size;
    estimate->value = margins->hits / margins->size;
    estimate->trials = margins->size;
}

static double average(const tm_pool *pool, tm_rate_kind kind, bool by_support,
                      struct margin *slopes) {
    const struct margins *margins = pool->prepared;
    double whole =
        by_support ? margins->size : (double)pool->class_count - (margins->no_output != TM_NO_ID);
    double sum = 0;
    for (uint32_t id = 0; id < pool->class_count; id++) {
        const struct margin *margin = &margins->of[id];
        if (margin->hits == 0)
            continue;
        double rate = class_rate(margin, kind);
        double weight = by_support ? margin->actual : 1;
        double slope = weight / whole / class_denominator(margin, kind);
        slopes[id] = (struct margin){.actual = (by_support ? rate / whole : 0) -
                                               slope * rate * actual_share(kind),
                                     .predicted = -slope * rate * (1 - actual_share(kind)),
                                     .hits = slope};
        sum += weight * rate;
    }
    return sum / whole;
}

static void macro(const tm_instance *metric, const tm_pool *pool, struct margin *slopes,
                  tm_estimate *estimate) {
    estimate->value = average(pool, metric->descriptor->kind, false, slopes);
}

static void weighted(const tm_instance *metric, const tm_pool *pool, struct margin *slopes,
                     tm_estimate *estimate) {
    estimate->value = average(pool, metric->descriptor->kind, true, slopes);
}

/* Among all pairs of items, how many have unlike references, have unlike predictions, and have
 * one's reference unlike the other's prediction. */
struct unlike_pairs {
    double actual, predicted, crossed;
};

static struct unlike_pairs count_unlike(const tm_pool *pool) {
    const struct margins *margins = pool->prepared;
    struct unlike_pairs pairs = {0};
    for (const struct margin *of = margins->of; of < margins->of + pool->class_count; of++) {
        pairs.actual += of->actual * (margins->size - of->actual);
        pairs.predicted += of->predicted * (margins->size - of->predicted);
        pairs.crossed += of->actual * (margins->size - of->predicted);
    }
    return pairs;
}

static void kappa(const tm_instance *metric, const tm_pool *pool, struct margin *slopes,
                  tm_estimate *estimate) {
    (void)metric;
    const struct margins *margins = pool->prepared;
    double by_chance = count_unlike(pool).crossed;
    if (by_chance == 0) {
        estimate->reason = "predictions and references are all of one class";
        return;
    }
    double shortfall = margins->size * (margins->size - margins->hits) / by_chance;
    for (size_t id = 0; id < pool->class_count; id++)
        slopes[id] = (struct margin){.actual = -shortfall * margins->of[id].predicted / by_chance,
                                     .predicted = -shortfall * margins->of[id].actual / by_chance,
                                     .hits = margins->size / by_chance};
    estimate->value = 1 - shortfall;
}

static void matthews(const tm_instance *metric, const tm_pool *pool, struct margin *slopes,
                     tm_estimate *estimate) {
    const struct margins *margins = pool->prepared;
    struct unlike_pairs pairs = count_unlike(pool);
    double scale = sqrt(pairs.actual * pairs.predicted);
    if (scale == 0) {
        estimate->value = 0;
        if (!metric->settings->compat)
            estimate->reason = "the predictions or the references are all of one class";
        return;
    }
    double value = (pairs.crossed - margins->size * (margins->size - margins->hits)) / scale;
    for (size_t id = 0; id < pool->class_count; id++) {
        const struct margin *of = &margins->of[id];
        slopes[id] = (struct margin){
            .actual = value * of->actual / pairs.actual - of->predicted / scale,
            .predicted = value * of->predicted / pairs.predicted - of->actual / scale,
            .hits = margins->size / scale};
    }
    estimate->value = value;
}

#define ESTIMATOR(formula)                                                                         \
    static bool estimate_##formula(const tm_instance *metric, const tm_pool *pool,                 \
                                   tm_estimate *estimate) {                                        \
        return estimate_by(formula, metric, pool, estimate);                                       \
    }
ESTIMATOR(micro)
ESTIMATOR(macro)
ESTIMATOR(weighted)
ESTIMATOR(kappa)
ESTIMATOR(matthews)

#define LABELLED(name, meaning, range, lower, function)                                            \
    .info = {name,                                                                                 \
             "classification",                                                                     \
             meaning,                                                                              \
             "predicted and reference labels",                                                     \
             range,                                                                                \
             lower,                                                                                \
             .roles = TM_PREDICTION_AND_REFERENCE},                                                \
    .high = 1, .worst = TM_WORST_MEASURED, .estimate = (function)
#define BINARY(name, meaning, rate, lower)                                                         \
    {                                                                                              \
        LABELLED(name, meaning, "0 to 1", lower, estimate_binary), .kind = (rate),                 \
                                                                   .sign = tm_sign_rate            \
    }
#define AVERAGED(name, rate)                                                                       \
    {LABELLED(name "_micro", name " over all items, which equals accuracy", "0 to 1", false,       \
              estimate_micro)},                                                                    \
        {LABELLED(name "_macro", "the mean of each class's " name, "0 to 1", false,                \
                  estimate_macro),                                                                 \
         .kind = (rate)},                                                                          \
    {                                                                                              \
        LABELLED(name "_weighted", "each class's " name ", weighted by its references", "0 to 1",  \
                 false, estimate_weighted),                                                        \
            .kind = (rate)                                                                         \
    }

static const tm_descriptor metrics[] = {
    BINARY("precision", "the share of positive predictions that are right", TM_PRECISION, false),
    AVERAGED("precision", TM_PRECISION),
    BINARY("recall", "the share of positives that are found", TM_RECALL, false),
    AVERAGED("recall", TM_RECALL),
    BINARY("f1", "the harmonic mean of precision and recall", TM_F1, false),
    AVERAGED("f1", TM_F1),
    BINARY("specificity", "the share of negatives that are called negative", TM_SPECIFICITY, false),
    BINARY("fpr", "the share of negatives that are called positive", TM_FPR, true),
    BINARY("fnr", "the share of positives that are called negative", TM_FNR, true),
    {LABELLED("kappa", "Cohen's agreement beyond chance", "-1 to 1", false, estimate_kappa),
     .low = -1},
    {LABELLED("mcc", "Matthews' correlation of predictions and references", "-1 to 1", false,
              estimate_matthews),
     .low = -1, .sign = tm_sign_compat},
};

static const tm_pooling pooling = {TM_LABEL(TM_ACTUAL) | TM_LABEL(TM_PREDICTED), .gather = gather,
                                   .prepare = prepare};

const tm_family tm_classification_family = {metrics, TM_COUNT(metrics), .pooling = &pooling};
