/* One sum over another, where each row's two numbers were worked out elsewhere. */
#include "metrics/families.h"

#include <string.h>

static bool measure(tm_slice *slice, const tm_request *requests, size_t count) {
    const double *numbers = tm_slice_number_lists(slice, TM_SCORE);
    for (size_t row = 0; numbers && row < slice->rows; row++) {
        if (tm_row_size(slice, TM_SCORE, row) != 2 || numbers[2 * row + 1] < 0)
            return tm_slice_fail(slice, TM_SCORE, row,
                                 "%s takes two numbers as the score: an amount, and a count that "
                                 "is 0 or more",
                                 requests->metric->name);
        for (size_t i = 0; i < count; i++)
            memcpy(&requests[i].stats[2 * row], &numbers[2 * row], 2 * sizeof *numbers);
    }
    return numbers;
}

static double exp_ratio(const tm_instance *metric, const double *sums, double items) {
    return exp(tm_ratio(metric, sums, items));
}

#define RATIO(name, meaning, range, lower, function, least)                                        \
    .info = {name,                                                                                 \
             "scores",                                                                             \
             meaning,                                                                              \
             "an amount and a count as the score",                                                 \
             range,                                                                                \
             lower,                                                                                \
             .roles = TM_ROLE(TM_SCORE)},                                                          \
    .low = (least), .high = INFINITY, TM_STATS("amount", "count"), .value = (function),            \
    .undefined = "the counts add up to 0"

static const tm_descriptor metrics[] = {
    {RATIO("ratio", "the sum of the amounts over the sum of the counts", "any number", false,
           tm_ratio, -INFINITY)},
    {RATIO("exp_ratio", "e to that ratio, as a perplexity is of losses and lengths", "0 or more",
           true, exp_ratio, 0),
     .is_exponential = true},
};

const tm_family tm_ratio_family = {metrics, TM_COUNT(metrics), measure};
