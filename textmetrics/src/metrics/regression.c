/* Errors of numeric predictions. */
#include "metrics/families.h"

#include "base/lanes.h"

enum kind { ABSOLUTE, SQUARED, DETERMINATION, CORRELATION };

static void fill(enum kind kind, const double *restrict predicted, const double *restrict actual,
                 size_t rows, double *restrict stats) {
    for (size_t row = 0; row < rows; row++) {
        double error = predicted[row] - actual[row];
        if (kind == ABSOLUTE || kind == SQUARED) {
            stats[row] = kind == ABSOLUTE ? fabs(error) : error * error;
        } else {
            stats[2 * row] = kind == DETERMINATION ? error * error : predicted[row];
            stats[2 * row + 1] = actual[row];
        }
    }
}

/* Reading both columns at once is quicker than checking each first, and a value that is not finite
 * shows in the statistics just as well. */
static bool fill_unchecked(const tm_slice *slice, const tm_request *request) {
    const tm_column *predicted = &slice->columns[TM_PREDICTION];
    const tm_column *actual = &slice->columns[TM_REFERENCE];
    const tm_descriptor *descriptor = request->metric->descriptor;
    if (!predicted->numbers || predicted->offsets || !actual->numbers || actual->offsets)
        return false;
    fill(descriptor->kind, predicted->numbers, actual->numbers, slice->rows, request->stats);
    return tm_all_finite(request->stats, slice->rows * descriptor->width);
}

static bool measure(tm_slice *slice, const tm_request *requests, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (fill_unchecked(slice, &requests[i]))
            continue;
        const double *predicted = tm_slice_numbers(slice, TM_PREDICTION);
        const double *actual = predicted ? tm_slice_numbers(slice, TM_REFERENCE) : NULL;
        if (!actual)
            return false;
        fill(requests[i].metric->descriptor->kind, predicted, actual, slice->rows,
             requests[i].stats);
    }
    return true;
}

static double total(const tm_instance *metric, const double *sums, double items) {
    (void)metric, (void)items;
    return sums[0];
}

static double root_mean(const tm_instance *metric, const double *sums, double items) {
    (void)metric;
    return sqrt(sums[0] / items);
}

/* The squared error, then the reference and its square. */
static void expand_determination(const double *stats, size_t items, const double *origin,
                                 double *terms) {
    for (size_t item = 0; item < items; item++, stats += 2, terms += 3) {
        double y = stats[1] - origin[1];
        terms[0] = stats[0];
        terms[1] = y;
        terms[2] = y * y;
    }
}

static double determination(const tm_instance *metric, const double *sums, double items) {
    double scatter = sums[2] - sums[1] * sums[1] / items;
    if (scatter > 0)
        return 1 - sums[0] / scatter;
    if (metric->settings->compat && items > 1)
        return sums[0] == 0;
    return NAN;
}

static void expand_correlation(const double *stats, size_t items, const double *origin,
                               double *terms) {
    for (size_t item = 0; item < items; item++, stats += 2, terms += 5) {
        double x = stats[0] - origin[0];
        double y = stats[1] - origin[1];
        terms[0] = x;
        terms[1] = y;
        terms[2] = x * x;
        terms[3] = y * y;
        terms[4] = x * y;
    }
}

static double correlation(const tm_instance *metric, const double *sums, double items) {
    (void)metric;
    double xx = sums[2] - sums[0] * sums[0] / items;
    double yy = sums[3] - sums[1] * sums[1] / items;
    double xy = sums[4] - sums[0] * sums[1] / items;
    return xx > 0 && yy > 0 ? xy / xx * (xy / yy) : NAN;
}

#define INFO(name, meaning, range, lower)                                                          \
    .info = {name,                                                                                 \
             "regression",                                                                         \
             meaning,                                                                              \
             "predicted and reference numbers",                                                    \
             range,                                                                                \
             lower,                                                                                \
             .roles = TM_PREDICTION_AND_REFERENCE}
#define ERROR(name, meaning, which, stat)                                                          \
    INFO(name, meaning, "0 or more", true), .kind = (which), .high = INFINITY, TM_STATS(stat)

static const tm_descriptor metrics[] = {
    {ERROR("mae", "the mean absolute error", ABSOLUTE, "error")},
    {ERROR("mse", "the mean squared error", SQUARED, "squared_error")},
    {ERROR("rmse", "the root of the mean squared error", SQUARED, "squared_error"),
     .value = root_mean},
    {ERROR("l1", "the sum of the absolute errors", ABSOLUTE, "error"), .value = total},
    {ERROR("l2", "the sum of the squared errors", SQUARED, "squared_error"), .value = total},
    {INFO("r2", "the share of the references' variance that is explained", "at most 1", false),
     .kind = DETERMINATION, .low = -INFINITY, .high = 1, TM_STATS("squared_error", "reference"),
     .value = determination, .has_no_item_score = true, .undefined = "the references do not vary",
     .sign = tm_sign_compat, .expand = expand_determination, .terms = 3},
    {INFO("pearson_r2", "the squared correlation of predictions and references", "0 to 1", false),
     .kind = CORRELATION, .high = 1, TM_STATS("prediction", "reference"), .value = correlation,
     .has_no_item_score = true, .undefined = "the predictions or the references do not vary",
     .expand = expand_correlation, .terms = 5},
};

const tm_family tm_regression_family = {metrics, TM_COUNT(metrics), measure};
