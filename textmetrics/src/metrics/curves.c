/* Areas under the ROC and precision-recall curves, all from one sort of the scores. */
#include "metrics/class_scores.h"

#include "base/label.h"
#include "base/sort.h"

enum kind { ROC, AVERAGE_PRECISION, TRAPEZOID };
enum { CURVE_STEPS = 200 }; /* a drawn curve has at most two points more than this */

/* One class against the rest. Entries run from the highest score down, tagged 1 if positive. */
struct ranking {
    tm_sortable *entries;
    size_t size;
    double positives, negatives;
};

struct rankings {
    struct ranking *of; /* those that have both positives and negatives */
    size_t count;
};

/* A threshold on the way down a ranking. */
struct step {
    size_t first, end;                      /* the entries that tie at it */
    double positives, negatives;            /* among those */
    double true_positives, false_positives; /* at or above it */
};

static inline bool step_down(const struct ranking *ranking, struct step *step) {
    size_t first = step->first = step->end;
    if (first == ranking->size)
        return false;
    size_t positives = 0;
    do
        positives += ranking->entries[step->end++].tag;
    while (step->end < ranking->size &&
           ranking->entries[step->end].key == ranking->entries[first].key);
    step->true_positives += step->positives = (double)positives;
    step->false_positives += step->negatives = (double)(step->end - first - positives);
    return true;
}

static double precision_at(const struct step *step) {
    return step->end ? step->true_positives / (double)step->end : 1;
}

/* ---- Entries and their rankings ---- */

static bool gather_classes(tm_slice *slice, const tm_class_scores *scores, tm_entries *entries) {
    entries->starts = slice->columns[scores->role].offsets;
    entries->size = entries->starts[slice->rows];
    uint32_t *actual = tm_slice_alloc(slice, entries->size, sizeof *actual);
    tm_text *numbered =
        scores->keys ? NULL : tm_slice_alloc(slice, entries->size, sizeof *numbered);
    if (slice->arena->failed)
        return false;
    for (size_t row = 0; numbered && row < slice->rows; row++)
        for (size_t i = entries->starts[row], number = 0; i < entries->starts[row + 1]; i++)
            numbered[i] = tm_number_text((double)number++, slice->arena);
    const uint32_t *scored = tm_slice_spell(slice, numbered ? numbered : scores->keys,
                                            entries->size, &entries->spellings);
    for (size_t row = 0; scored && row < slice->rows; row++)
        for (size_t i = entries->starts[row]; i < entries->starts[row + 1]; i++)
            actual[i] = scored[scores->actual[row]];
    entries->labels[TM_ACTUAL] = actual;
    entries->labels[TM_PREDICTED] = scored;
    return scored;
}

/* With a score for each class there is an entry for each, which "predicts" that class. */
static bool gather(tm_slice *slice, const tm_instance *metric, tm_entries *entries) {
    tm_class_scores scores;
    if (!tm_class_scores_read(slice, metric, &scores))
        return false;
    entries->numbers = scores.scores;
    entries->width = 1;
    return scores.per_class ? gather_classes(slice, &scores, entries)
                            : tm_gather_labels(slice, TM_REFERENCE, TM_ACTUAL, entries);
}

static bool fill_rankings(const tm_pool *pool, struct ranking *rankings, size_t count) {
    const uint32_t *scored = pool->labels[TM_PREDICTED];
    rankings[0].size = scored ? 0 : pool->size;
    for (size_t i = 0; scored && i < pool->size; i++)
        rankings[scored[i]].size++;
    for (size_t i = 0; i < count; i++)
        rankings[i] =
            (struct ranking){tm_arena_alloc(pool->scratch, rankings[i].size, sizeof(tm_sortable))};
    if (pool->scratch->failed)
        return false;
    for (size_t i = 0; i < pool->size; i++) {
        struct ranking *ranking = &rankings[scored ? scored[i] : 0];
        bool positive = pool->labels[TM_ACTUAL][i] == (scored ? scored[i] : pool->positive);
        ranking->entries[ranking->size++] =
            (tm_sortable){~tm_key_of(pool->numbers[i]), (uint32_t)i, positive};
        ranking->positives += positive;
    }
    return true;
}

static const void *prepare(const tm_pool *pool) {
    size_t count = pool->labels[TM_PREDICTED] ? pool->class_count : 1;
    struct rankings *rankings = tm_arena_alloc(pool->scratch, 1, sizeof *rankings);
    struct ranking *all = tm_arena_zeroed(pool->scratch, count, sizeof *all);
    if (!rankings || !all || !fill_rankings(pool, all, count))
        return NULL;
    *rankings = (struct rankings){all};
    for (size_t i = 0; i < count; i++) {
        all[i].negatives = (double)all[i].size - all[i].positives;
        if (all[i].positives == 0 || all[i].negatives == 0)
            continue;
        if (!tm_sort(all[i].entries, all[i].size, pool->scratch))
            return NULL;
        all[rankings->count++] = all[i];
    }
    return rankings;
}

/* ---- Areas, and each entry's influence on them ---- */

static inline void share_out(const struct ranking *ranking, const struct step *step,
                             const double by_tag[2], double *influence) {
    for (size_t i = step->first; i < step->end; i++)
        influence[ranking->entries[i].index] = by_tag[ranking->entries[i].tag];
}

/* DeLong's variance divides each class's scatter by one less than its size, where the evaluator
 * makes that correction for the items as a whole. */
static double delong_scale(double members, double items) {
    return sqrt(members / (members - 1) * (items - 1) / items) / members;
}

static double roc_area(const struct ranking *ranking, double items, double weight,
                       double *influence) {
    double pairs_won = 0;
    for (struct step step = {0}; step_down(ranking, &step);)
        pairs_won += step.negatives * (step.true_positives - step.positives / 2);
    double area = pairs_won / (ranking->positives * ranking->negatives);
    double positive_scale = weight * delong_scale(ranking->positives, items);
    double negative_scale = weight * delong_scale(ranking->negatives, items);
    for (struct step step = {0}; step_down(ranking, &step);) {
        double above = (step.true_positives - step.positives / 2) / ranking->positives;
        double below = 1 - (step.false_positives - step.negatives / 2) / ranking->negatives;
        share_out(ranking, &step,
                  (double[]){negative_scale * (above - area), positive_scale * (below - area)},
                  influence);
    }
    return area;
}

/* Running sums over thresholds. A threshold's height mixes its precision with the one before;
 * the slopes are those of the heights, in a negative and in a positive that lies above it. */
struct precision_walk {
    double own_share; /* of a height: 1 for average precision, a half for trapezoids */
    struct step step;
    double height, area;
    double slopes[2]; /* of the latest threshold's precision */
    double passed[2]; /* from the precisions of the thresholds before the latest */
};

static inline bool walk_down(const struct ranking *ranking, struct precision_walk *walk) {
    struct step *step = &walk->step;
    double precision_before = precision_at(step);
    double positives_before = step->positives;
    bool more = step_down(ranking, step);
    double weight =
        walk->own_share * positives_before + (more ? (1 - walk->own_share) * step->positives : 0);
    walk->passed[0] += weight * walk->slopes[0];
    walk->passed[1] += weight * walk->slopes[1];
    if (!more)
        return false;
    double precision = precision_at(step);
    walk->height = walk->own_share * precision + (1 - walk->own_share) * precision_before;
    walk->area += step->positives * walk->height;
    walk->slopes[0] = -precision / (double)step->end;
    walk->slopes[1] = (1 - precision) / (double)step->end;
    return true;
}

/* An entry moves the precision at its own threshold and at every lower one. */
static double precision_area(const struct ranking *ranking, double own_share, double weight,
                             double *influence) {
    struct precision_walk whole = {own_share};
    while (walk_down(ranking, &whole))
        continue;
    double area = whole.area / ranking->positives;
    double scale = weight / ranking->positives;
    for (struct precision_walk walk = {own_share}; walk_down(ranking, &walk);)
        share_out(ranking, &walk.step,
                  (double[]){scale * (whole.passed[0] - walk.passed[0]),
                             scale * (whole.passed[1] - walk.passed[1] + walk.height - area)},
                  influence);
    return area;
}

/* ---- Details ---- */

/* Points are kept at even steps along the ROC curve, whose two rates add up to 2 in the end. */
static void put_curve(tm_branch *map, const struct ranking *ranking, bool is_roc) {
    tm_branch curve = tm_put_map(map, "curve");
    tm_put_text(&curve, "x_name", is_roc ? "false positive rate" : "recall");
    tm_put_text(&curve, "y_name", is_roc ? "true positive rate" : "precision");
    tm_branch x = tm_put_list(&curve, "x");
    tm_branch y = tm_put_list(&curve, "y");
    double stride = 2 * ranking->positives * ranking->negatives / CURVE_STEPS;
    double due = 0;
    struct step step = {0};
    do {
        double progress =
            step.true_positives * ranking->negatives + step.false_positives * ranking->positives;
        if (progress < due && step.end < ranking->size && ranking->size > CURVE_STEPS)
            continue;
        due = progress + stride;
        double recall = step.true_positives / ranking->positives;
        tm_put_number(&x, NULL, is_roc ? step.false_positives / ranking->negatives : recall);
        tm_put_number(&y, NULL, is_roc ? recall : precision_at(&step));
    } while (step_down(ranking, &step));
}

static void put_best_f1(tm_branch *map, const struct ranking *ranking) {
    double best = -1;
    size_t at = 0;
    for (struct step step = {0}; step_down(ranking, &step);) {
        double f1 = 2 * step.true_positives / ((double)step.end + ranking->positives);
        if (f1 > best) {
            best = f1;
            at = step.first;
        }
    }
    tm_branch best_f1 = tm_put_map(map, "best_f1");
    tm_put_number(&best_f1, "threshold", tm_number_of(~ranking->entries[at].key));
    tm_put_number(&best_f1, "f1", best);
}

static bool estimate_area(const tm_instance *metric, const tm_pool *pool, tm_estimate *estimate) {
    const struct rankings *rankings = pool->prepared;
    enum kind kind = metric->descriptor->kind;
    bool per_class = pool->labels[TM_PREDICTED];
    if (!per_class && pool->no_positive && pool->class_count > 1)
        return tm_mistaken(estimate, pool->no_positive);
    if (rankings->count == 0)
        return tm_undefined(estimate, "the references are all of one class");
    double *influence = tm_new_influence(pool, estimate);
    if (!influence)
        return false;
    if (per_class)
        memset(influence, 0, pool->size * sizeof *influence);
    double weight = 1 / (double)rankings->count;
    double sum = 0;
    for (const struct ranking *of = rankings->of; of < rankings->of + rankings->count; of++)
        sum += kind == ROC ? roc_area(of, estimate->items, weight, influence)
                           : precision_area(of, kind == TRAPEZOID ? 0.5 : 1, weight, influence);
    estimate->value = sum / (double)rankings->count;
    for (size_t i = 0; (estimate->value == 0 || estimate->value == 1) && i < rankings->count; i++)
        estimate->trials += fmin(rankings->of[i].positives, rankings->of[i].negatives) * weight;
    if (!per_class) {
        put_curve(&estimate->details, rankings->of, kind == ROC);
        put_best_f1(&estimate->details, rankings->of);
    }
    return true;
}

#define AREA(name, meaning, which)                                                                 \
    {                                                                                              \
        {name,     "scores",                                                                       \
         meaning,  "labels, and a score or one for each class",                                    \
         "0 to 1", .roles = TM_SCORE_ROLES},                                                       \
            which, .high = 1, .sign = tm_sign_positive, .estimate = estimate_area                  \
    }

static const tm_descriptor metrics[] = {
    AREA("roc_auc", "the chance that a positive outscores a negative", ROC),
    AREA("pr_auc", "average precision: the stepped area under the precision-recall curve",
         AVERAGE_PRECISION),
    AREA("pr_auc_trapezoid", "the interpolated area under the precision-recall curve", TRAPEZOID),
};

static const tm_pooling pooling = {TM_LABEL(TM_ACTUAL), 1, .gather = gather, .prepare = prepare};

const tm_family tm_curve_family = {metrics, TM_COUNT(metrics), .setup = tm_read_scores,
                                   .pooling = &pooling};
