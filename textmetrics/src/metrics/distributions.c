/* How labels or numbers are spread. */
#include "metrics/families.h"

#include "base/inline.h"
#include "base/sort.h"
#include "base/utf8.h"

/* ---- One column of labels ---- */

struct shares {
    double size;
    double of[]; /* each class */
};

static bool read_either_label(tm_instance *metric, tm_error *error) {
    (void)error;
    metric->reads &= ~TM_PREDICTION_AND_REFERENCE;
    metric->reads |= TM_ROLE(tm_either(metric->settings->roles, TM_PREDICTION, TM_REFERENCE));
    return true;
}

static void sign_column(const tm_instance *metric, tm_signature *signature) {
    tm_sign(signature, "of", tm_role_name(tm_first_role(metric->reads)));
}

static bool gather_labels(tm_slice *slice, const tm_instance *metric, tm_entries *entries) {
    bool has_groups = metric->reads & TM_ROLE(TM_GROUP);
    return tm_gather_labels(slice, tm_first_role(metric->reads), TM_ACTUAL, entries) &&
           (!has_groups || tm_gather_labels(slice, TM_GROUP, TM_COHORT, entries));
}

static const struct shares *shares_of(const tm_pool *pool, int kind, size_t count) {
    struct shares *shares =
        tm_arena_zeroed(pool->scratch, 1, sizeof *shares + count * sizeof(double));
    for (size_t i = 0; shares && i < pool->size; i++) {
        shares->of[pool->labels[kind][i]] += tm_pool_count(pool, i);
        shares->size += tm_pool_count(pool, i);
    }
    for (size_t id = 0; shares && id < count; id++)
        shares->of[id] /= shares->size;
    return shares;
}

static const void *class_shares(const tm_pool *pool) {
    return shares_of(pool, TM_ACTUAL, pool->class_count);
}

enum kind { ENTROPY, GINI, BASELINE };

static size_t commonest(const tm_pool *pool, const struct shares *shares) {
    size_t best = 0;
    for (size_t id = 1; id < pool->class_count; id++)
        if (shares->of[id] > shares->of[best])
            best = id;
    return best;
}

/* Each is the mean over items of a term that depends on the item's class. */
static bool estimate_mean_term(const tm_instance *metric, const tm_pool *pool,
                               tm_estimate *estimate) {
    const struct shares *shares = pool->prepared;
    enum kind kind = metric->descriptor->kind;
    double *terms = tm_arena_alloc(pool->scratch, pool->class_count, sizeof *terms);
    double *influence = tm_new_influence(pool, estimate);
    if (!terms || !influence)
        return false;
    size_t mode = commonest(pool, shares);
    estimate->value = 0;
    for (size_t id = 0; id < pool->class_count; id++) {
        double share = shares->of[id];
        terms[id] = kind == ENTROPY ? -log2(share) : kind == GINI ? 1 - share : id == mode;
        estimate->value += share * terms[id];
    }
    /* Gini's impurity is a mean over pairs of items, and an item is on both sides of those. */
    double scale = (kind == GINI ? 2 : 1) / shares->size;
    for (size_t i = 0; i < pool->size; i++)
        influence[i] = scale * (terms[pool->labels[TM_ACTUAL][i]] - estimate->value);
    if (kind == BASELINE) {
        estimate->trials = shares->size;
        tm_put_text(&estimate->details, "label", pool->classes[mode].name.data);
    }
    return true;
}

/* ---- Labels and groups ---- */

static tm_sortable *sort_by_cell(const tm_pool *pool) {
    tm_sortable *entries = tm_arena_alloc(pool->scratch, pool->size, sizeof *entries);
    for (size_t i = 0; entries && i < pool->size; i++) {
        uint64_t cell = (uint64_t)pool->labels[TM_COHORT][i] * pool->class_count;
        entries[i] = (tm_sortable){cell + pool->labels[TM_ACTUAL][i], (uint32_t)i};
    }
    return entries && tm_sort(entries, pool->size, pool->scratch) ? entries : NULL;
}

/* The mutual information of label and group: the mean of each cell's pointwise information. */
static bool estimate_gain(const tm_instance *metric, const tm_pool *pool, tm_estimate *estimate) {
    (void)metric;
    const struct shares *classes = pool->prepared;
    const struct shares *groups = shares_of(pool, TM_COHORT, pool->cohort_count);
    const tm_sortable *entries = sort_by_cell(pool);
    double *influence = tm_new_influence(pool, estimate);
    if (!groups || !entries || !influence)
        return false;
    double gain = 0;
    for (size_t first = 0, end = 0; first < pool->size; first = end) {
        uint64_t cell = entries[first].key;
        double share = 0;
        for (; end < pool->size && entries[end].key == cell; end++)
            share += tm_pool_count(pool, entries[end].index);
        share /= classes->size;
        double information = log2(share / groups->of[cell / pool->class_count] /
                                  classes->of[cell % pool->class_count]);
        gain += share * information;
        for (size_t i = first; i < end; i++)
            influence[entries[i].index] = information;
    }
    for (size_t i = 0; i < pool->size; i++)
        influence[i] = (influence[i] - gain) / classes->size;
    estimate->value = fmax(gain, 0);
    return true;
}

/* ---- Two samples of numbers ---- */

/* An entry is one number, labelled by its side. A row may bring a list to either side. */
static bool gather_sides(tm_slice *slice, const tm_instance *metric, tm_entries *entries) {
    (void)metric;
    const tm_role roles[] = {TM_PREDICTION, TM_REFERENCE};
    const uint32_t *ids = tm_slice_spell(slice, (tm_text[]){TM_TEXT_OF("p"), TM_TEXT_OF("r")}, 2,
                                         &entries->spellings);
    if (!ids || !tm_slice_number_lists(slice, roles[0]) || !tm_slice_number_lists(slice, roles[1]))
        return false;
    size_t size =
        tm_row_start(slice, roles[0], slice->rows) + tm_row_start(slice, roles[1], slice->rows);
    size_t *starts = tm_slice_alloc(slice, slice->rows + 1, sizeof *starts);
    uint32_t *sides = tm_slice_alloc(slice, size, sizeof *sides);
    double *numbers = tm_slice_alloc(slice, size, sizeof *numbers);
    if (slice->arena->failed)
        return false;
    size_t end = starts[0] = 0;
    for (size_t row = 0; row < slice->rows; starts[++row] = end) {
        UNROLLED for (int side = 0; side < 2;
                      side++) for (size_t i = tm_row_start(slice, roles[side], row),
                                   stop = tm_row_start(slice, roles[side], row + 1);
                                   i < stop; i++) {
            sides[end] = ids[side];
            numbers[end++] = slice->checked_numbers[roles[side]][i];
        }
        if (end == starts[row])
            return tm_slice_fail(slice, TM_PREDICTION, row, "the row has no numbers");
    }
    *entries = (tm_entries){size, starts, {sides}, entries->spellings, numbers, 1};
    return true;
}

/* The area between the two empirical distribution functions. */
static bool estimate_emd(const tm_instance *metric, const tm_pool *pool, tm_estimate *estimate) {
    (void)metric;
    if (pool->class_count != 2)
        return tm_undefined(estimate, "it needs both predicted and reference numbers");
    tm_sortable *sorted = tm_arena_alloc(pool->scratch, pool->size, sizeof *sorted);
    size_t seconds = 0;
    for (size_t i = 0; sorted && i < pool->size; i++) {
        sorted[i] = (tm_sortable){tm_key_of(pool->numbers[i]), .tag = pool->labels[TM_ACTUAL][i]};
        seconds += sorted[i].tag;
    }
    if (!sorted || !tm_sort(sorted, pool->size, pool->scratch))
        return false;
    /* Scaled by both sizes, the difference of the two functions stays a whole number. */
    const double steps[2] = {(double)seconds, -(double)(pool->size - seconds)};
    double difference = 0;
    double area = 0;
    for (size_t i = 0; i + 1 < pool->size; i++) {
        difference += steps[sorted[i].tag];
        area += fabs(difference) * (tm_number_of(sorted[i + 1].key) - tm_number_of(sorted[i].key));
    }
    estimate->value = area / (steps[0] * -steps[1]);
    return true;
}

#define OF_LABELS(name, meaning, input, range, reads, most, function)                              \
    .info = {name,  "distributions", meaning,                                                      \
             input, range,           .roles = TM_PREDICTION_AND_REFERENCE | (reads)},              \
    .high = (most), .sign = sign_column, .estimate = (function)

static const tm_descriptor baselines[] = {
    {{"baseline_accuracy", "classification", "the accuracy of always giving the commonest label",
      "reference labels", "0 to 1", .roles = TM_ROLE(TM_REFERENCE)},
     BASELINE,
     .high = 1,
     .worst = TM_WORST_MEASURED,
     .estimate = estimate_mean_term},
};

static const tm_descriptor impurities[] = {
    {OF_LABELS("entropy", "how unpredictable the labels are, in bits", "labels", "0 or more", 0,
               INFINITY, estimate_mean_term),
     .kind = ENTROPY},
    {OF_LABELS("gini", "the chance that two labels drawn at random differ", "labels", "0 to 1", 0,
               1, estimate_mean_term),
     .kind = GINI},
};

static const tm_descriptor gains[] = {
    {OF_LABELS("information_gain", "the entropy of the labels that the groups remove, in bits",
               "labels and groups", "0 or more", TM_ROLE(TM_GROUP), INFINITY, estimate_gain)},
};

static const tm_descriptor distances[] = {
    {{"emd", "distributions", "the earth mover's distance between two samples of numbers",
      "predicted and reference numbers", "0 or more", true, .roles = TM_PREDICTION_AND_REFERENCE},
     .high = INFINITY,
     .estimate = estimate_emd},
};

static const tm_pooling labels = {TM_LABEL(TM_ACTUAL), .gather = gather_labels,
                                  .prepare = class_shares};
static const tm_pooling grouped_labels = {TM_LABEL(TM_ACTUAL) | TM_LABEL(TM_COHORT),
                                          .gather = gather_labels, .prepare = class_shares};
static const tm_pooling sides = {TM_LABEL(TM_ACTUAL), 1, .gather = gather_sides};

const tm_family tm_baseline_family = {baselines, TM_COUNT(baselines), .pooling = &labels};
const tm_family tm_impurity_family = {impurities, TM_COUNT(impurities), .setup = read_either_label,
                                      .pooling = &labels};
const tm_family tm_gain_family = {gains, TM_COUNT(gains), .setup = read_either_label,
                                  .pooling = &grouped_labels};
const tm_family tm_emd_family = {distances, TM_COUNT(distances), .pooling = &sides};
