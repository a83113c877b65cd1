/*
 * Metrics of questions that a model may decline. A judge has already scored each answer: 1 is
 * correct, 0 incorrect, and a half not attempted.
 */
#include "metrics/families.h"

static const double NOT_ATTEMPTED = 0.5;

static bool measure(tm_slice *slice, const tm_request *requests, size_t count) {
    const double *scores = tm_slice_numbers(slice, TM_SCORE);
    for (size_t row = 0; scores && row < slice->rows; row++) {
        double score = tm_row_failed(slice, row) ? 0 : scores[row];
        if (score != 0 && score != 1 && score != NOT_ATTEMPTED)
            return tm_slice_fail(slice, TM_SCORE, row,
                                 "%s takes 1 for correct, 0 for incorrect and 0.5 for not "
                                 "attempted, and this score is %g",
                                 requests->metric->name, score);
        for (size_t i = 0; i < count; i++) {
            size_t width = requests[i].metric->descriptor->width;
            requests[i].stats[row * width] = score == 1;
            if (width > 1)
                requests[i].stats[row * width + 1] = score != NOT_ATTEMPTED;
        }
    }
    return scores;
}

static double attempts(const double *sums, double items) {
    (void)items;
    return sums[1];
}

/* The harmonic mean of correct / items and correct / attempts. */
static double f_score(const tm_instance *metric, const double *sums, double items) {
    (void)metric;
    return 2 * sums[0] / (items + sums[1]);
}

/* At 0 and at 1 it has no scatter to measure, so it is taken as the proportion that it then is. */
static double f_score_trials(const double *sums, double items) {
    return sums[0] == 0 || sums[0] == items ? (items + sums[1]) / 2 : 0;
}

#define GRADED(name, meaning)                                                                      \
    .info = {name,     "attempts",                                                                 \
             meaning,  "scores of 1 (correct), 0 (incorrect) or 0.5 (not attempted)",              \
             "0 to 1", .roles = TM_ROLE(TM_SCORE)},                                                \
    .high = 1, .worst = TM_WORST_MEASURED

static const tm_descriptor metrics[] = {
    {GRADED("share_correct", "the share of all answers that are correct"), TM_STATS("correct")},
    {GRADED("correct_given_attempted", "the share of attempted answers that are correct"),
     TM_STATS("correct", "attempted"), .value = tm_ratio, .trials = attempts,
     .has_no_item_score = true, .undefined = "no answer was attempted"},
    {GRADED("attempt_f_score", "the harmonic mean of share_correct and correct_given_attempted"),
     TM_STATS("correct", "attempted"), .value = f_score, .trials = f_score_trials,
     .has_no_item_score = true},
};

const tm_family tm_attempt_family = {metrics, TM_COUNT(metrics), measure};
