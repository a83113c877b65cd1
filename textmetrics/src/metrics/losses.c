/* Losses of a classifier's or a discriminator's scores, and the share of checks passed. */
#include "metrics/class_scores.h"

#include "base/label.h"
#include "base/utf8.h"

#include <float.h>

enum kind { LOG_LOSS, HINGE, SQUARED_HINGE, BIAS, MINIMAX, WASSERSTEIN, CHECKS };

/* Every loss's statistics end with whether the row is positive. */
enum { LOSS, IS_POSITIVE, LOSS_WIDTH };
enum { REAL_TERM, FAKE_TERM, IS_REAL, ADVERSARIAL_WIDTH };

/* 1 or 0 for the class of a label, or any other number where `numeric` allows. NaN for none. */
static double target_of(tm_slice *slice, tm_text label, bool numeric) {
    const char *positive = slice->settings->positive;
    tm_text key = tm_label_key(label, slice->arena);
    if (positive)
        return tm_same_text(key, (tm_text){positive, strlen(positive)});
    double number;
    if (numeric && tm_text_number(key, &number))
        return number;
    int polarity = tm_label_polarity(key);
    return polarity ? (double)(polarity > 0) : NAN;
}

static const double *read_targets(tm_slice *slice, bool numeric) {
    if (numeric && !slice->settings->positive && !slice->columns[TM_REFERENCE].texts)
        return tm_slice_numbers(slice, TM_REFERENCE);
    tm_dictionary spellings = {0};
    const uint32_t *ids = tm_slice_labels(slice, TM_REFERENCE, &spellings);
    double *by_id = ids ? tm_slice_alloc(slice, spellings.count, sizeof *by_id) : NULL;
    double *targets = by_id ? tm_slice_alloc(slice, slice->rows, sizeof *targets) : NULL;
    for (size_t id = 0; targets && id < spellings.count; id++)
        by_id[id] = target_of(slice, spellings.texts[id], numeric);
    for (size_t row = 0; targets && row < slice->rows; row++) {
        targets[row] = by_id[ids[row]];
        if (isnan(targets[row])) {
            tm_slice_fail(slice, TM_REFERENCE, row, "with the label '%.*s', %s",
                          TM_EXCERPT(spellings.texts[ids[row]]), TM_POSITIVE_NOT_EVIDENT);
            return NULL;
        }
    }
    return targets;
}

/* Clipped as in scikit-learn, so that one confident miss does not make the mean infinite. */
static double log_of(double probability) {
    if (probability < DBL_EPSILON)
        probability = DBL_EPSILON;
    return log(probability < 1 - DBL_EPSILON ? probability : 1 - DBL_EPSILON);
}

static double likelihood(double score, double target) {
    return fabs(1 - target - score);
}

static double hinge(double score, double target) {
    double loss = 1 - (2 * target - 1) * score;
    return (loss + fabs(loss)) / 2;
}

static double row_term(enum kind kind, double score, double target) {
    switch (kind) {
    case LOG_LOSS:
        return -log_of(likelihood(score, target));
    case HINGE:
        return hinge(score, target);
    case SQUARED_HINGE:
        return hinge(score, target) * hinge(score, target);
    case BIAS:
        return score - target;
    case MINIMAX:
        return log_of(likelihood(score, target));
    default:
        return (2 * target - 1) * score;
    }
}

static bool check_probabilities(tm_slice *slice, const tm_instance *metric,
                                const tm_class_scores *scores) {
    for (size_t row = 0, i = 0; row < slice->rows; row++)
        for (size_t end = tm_row_start(slice, scores->role, row + 1); i < end; i++)
            if (scores->scores[i] < 0 || scores->scores[i] > 1)
                return tm_slice_fail(slice, scores->role, row,
                                     "%s takes probabilities from 0 to 1, and this one is %g",
                                     metric->name, scores->scores[i]);
    return true;
}

static bool measure_binary(tm_slice *slice, const tm_request *request, tm_role role) {
    const tm_descriptor *descriptor = request->metric->descriptor;
    const double *scores = tm_slice_numbers(slice, role);
    const double *targets = scores ? read_targets(slice, descriptor->kind == BIAS) : NULL;
    double *stats = request->stats;
    for (size_t row = 0; targets && row < slice->rows; row++, stats += descriptor->width) {
        double term = row_term(descriptor->kind, scores[row], targets[row]);
        if (descriptor->width == LOSS_WIDTH) {
            stats[LOSS] = term;
        } else {
            stats[REAL_TERM] = term * targets[row];
            stats[FAKE_TERM] = term * (1 - targets[row]);
        }
        stats[descriptor->width - 1] = targets[row];
    }
    return targets;
}

static bool measure_one(tm_slice *slice, const tm_request *request, const tm_class_scores *scores) {
    enum kind kind = request->metric->descriptor->kind;
    if ((kind == LOG_LOSS || kind == MINIMAX) &&
        !check_probabilities(slice, request->metric, scores))
        return false;
    if (kind != LOG_LOSS || !scores->per_class)
        return measure_binary(slice, request, scores->role);
    for (size_t row = 0; row < slice->rows; row++) {
        request->stats[row * LOSS_WIDTH + LOSS] = -log_of(scores->scores[scores->actual[row]]);
        request->stats[row * LOSS_WIDTH + IS_POSITIVE] = 1;
    }
    return true;
}

static bool count_checks(tm_slice *slice, double *stats) {
    const double *scores = tm_slice_number_lists(slice, TM_SCORE);
    for (size_t row = 0; scores && row < slice->rows; row++, stats += 2) {
        stats[0] = 0;
        stats[1] = (double)tm_row_size(slice, TM_SCORE, row);
        for (size_t i = 0; i < tm_row_size(slice, TM_SCORE, row); i++) {
            double flag = scores[tm_row_start(slice, TM_SCORE, row) + i];
            if (flag != 0 && flag != 1 && !tm_row_failed(slice, row))
                return tm_slice_fail(slice, TM_SCORE, row, "a check must be 1, 0, true or false");
            stats[0] += flag;
        }
    }
    return scores;
}

static bool measure(tm_slice *slice, const tm_request *requests, size_t count) {
    tm_class_scores scores = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        if (requests[i].metric->descriptor->kind == CHECKS)
            ok = count_checks(slice, requests[i].stats);
        else
            ok = (scores.scores || tm_class_scores_read(slice, requests[i].metric, &scores)) &&
                 measure_one(slice, &requests[i], &scores);
    return ok;
}

static bool setup(tm_instance *metric, tm_error *error) {
    return metric->descriptor->kind == CHECKS || tm_read_scores(metric, error);
}

/* A mistyped positive class would otherwise make every row a negative. */
static const char *positive_is_absent(const tm_instance *metric, const double *sums) {
    bool absent = metric->settings->positive && sums[metric->descriptor->width - 1] == 0;
    return absent ? TM_POSITIVE_ABSENT : NULL;
}

static double bias(const tm_instance *metric, const double *sums, double items) {
    (void)metric;
    return fabs(sums[LOSS] / items);
}

static void put_signed_bias(const tm_instance *metric, const double *sums, double items,
                            tm_branch *map) {
    (void)metric;
    tm_put_number(map, "signed", sums[LOSS] / items);
}

static double both_means(const tm_instance *metric, const double *sums, double items) {
    (void)metric;
    double real = sums[IS_REAL];
    return real > 0 && real < items ? sums[REAL_TERM] / real + sums[FAKE_TERM] / (items - real)
                                    : NAN;
}

#define SCORED(name, meaning, input, range, which)                                                 \
    .info = {name, "scores", meaning, input, range, true, .roles = TM_SCORE_ROLES},                \
    .kind = (which), .sign = tm_sign_positive, .objection = positive_is_absent
#define MEAN_LOSS(name, meaning, input, which)                                                     \
    SCORED(name, meaning, input, "0 or more", which), .high = INFINITY, TM_STATS("loss", "positive")
#define ADVERSARIAL(name, meaning, input, range, which, most)                                      \
    SCORED(name, meaning, input, range, which),                                                    \
        .low = -INFINITY, .high = (most), TM_STATS("real_term", "generated_term", "real"),         \
        .value = both_means, .has_no_item_score = true,                                            \
        .undefined = "it needs both real and generated examples"

static const tm_descriptor metrics[] = {
    {MEAN_LOSS("log_loss", "the mean of minus the log of the right class's probability",
               "labels, and a probability or one for each class", LOG_LOSS)},
    {MEAN_LOSS("hinge", "the mean shortfall from a margin of 1", "labels and raw scores", HINGE)},
    {MEAN_LOSS("squared_hinge", "the mean squared shortfall from a margin of 1",
               "labels and raw scores", SQUARED_HINGE)},
    {MEAN_LOSS("prediction_bias", "the gap between the mean score and the mean label",
               "labels or numbers, and scores", BIAS),
     .value = bias, .details = put_signed_bias},
    {ADVERSARIAL("minimax_loss", "mean log D(real) plus mean log(1 - D(generated))",
                 "a discriminator's probabilities, and 1 for real", "at most 0", MINIMAX, 0)},
    {ADVERSARIAL("wasserstein_loss",
                 "a critic's mean score of real less that of generated examples",
                 "a critic's scores, and 1 for real", "any number", WASSERSTEIN, INFINITY)},
    {.info = {"check_rate", "scores", "the share of all checks that pass, where a row has several",
              "a list of flags as the score", "0 to 1", false, .roles = TM_ROLE(TM_SCORE)},
     .kind = CHECKS,
     .high = 1,
     TM_STATS("passes", "checks"),
     .value = tm_ratio,
     .undefined = "there are no checks"},
};

const tm_family tm_loss_family = {metrics, TM_COUNT(metrics), measure, .setup = setup};
