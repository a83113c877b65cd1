/* Metrics of each row's own vectors. */
#include "metrics/families.h"

#include "base/lanes.h"

enum kind { COSINE, SPARSITY };

static bool setup(tm_instance *metric, tm_error *error) {
    (void)error;
    if (metric->descriptor->kind == SPARSITY)
        metric->reads = TM_ROLE(tm_either(metric->settings->roles, TM_VECTOR, TM_PREDICTION));
    return true;
}

/* A zero vector is like nothing, as in scikit-learn. */
static double cosine(const double *a, const double *b, size_t size) {
    double lengths = sqrt(tm_dot(a, a, size)) * sqrt(tm_dot(b, b, size));
    if (isinf(lengths))
        return NAN;
    return lengths > 0 ? fmax(-1, fmin(1, tm_dot(a, b, size) / lengths)) : 0;
}

static bool measure_cosine(tm_slice *slice, double *stats) {
    const double *predicted = tm_slice_number_lists(slice, TM_PREDICTION);
    const double *actual = predicted ? tm_slice_number_lists(slice, TM_REFERENCE) : NULL;
    for (size_t row = 0; actual && row < slice->rows; row++) {
        size_t size = tm_row_size(slice, TM_PREDICTION, row);
        if (tm_row_failed(slice, row))
            stats[row] = -1;
        else if (size != tm_row_size(slice, TM_REFERENCE, row))
            return tm_slice_fail(slice, TM_PREDICTION, row,
                                 "the prediction has %zu numbers and the reference %zu", size,
                                 tm_row_size(slice, TM_REFERENCE, row));
        else
            stats[row] = cosine(predicted + tm_row_start(slice, TM_PREDICTION, row),
                                actual + tm_row_start(slice, TM_REFERENCE, row), size);
    }
    return actual;
}

static bool measure_sparsity(tm_slice *slice, tm_role role, double *stats) {
    const double *numbers = tm_slice_number_lists(slice, role);
    for (size_t row = 0, i = 0; numbers && row < slice->rows; row++) {
        size_t zeros = 0;
        for (size_t end = tm_row_start(slice, role, row + 1); i < end; i++)
            zeros += numbers[i] == 0;
        stats[2 * row] = (double)zeros;
        stats[2 * row + 1] = (double)tm_row_size(slice, role, row);
    }
    return numbers;
}

static bool measure(tm_slice *slice, const tm_request *requests, size_t count) {
    bool ok = true;
    for (const tm_request *request = requests; ok && request < requests + count; request++)
        ok = request->metric->descriptor->kind == COSINE
                 ? measure_cosine(slice, request->stats)
                 : measure_sparsity(slice, tm_first_role(request->metric->reads), request->stats);
    return ok;
}

static const tm_descriptor metrics[] = {
    {{"sparsity", "distributions", "the share of all numbers that are 0", "numbers or vectors",
      "0 to 1", .roles = TM_ROLE(TM_VECTOR) | TM_ROLE(TM_PREDICTION)},
     SPARSITY,
     .high = 1,
     TM_STATS("zeros", "numbers"),
     .value = tm_ratio,
     .undefined = "there are no numbers"},
    {{"cosine_similarity", "vectors", "the mean cosine of the angle between paired vectors",
      "predicted and reference vectors", "-1 to 1", .roles = TM_PREDICTION_AND_REFERENCE},
     COSINE,
     .low = -1,
     .high = 1,
     .worst = TM_WORST_MEASURED,
     TM_STATS("cosine")},
};

const tm_family tm_vector_family = {metrics, TM_COUNT(metrics), measure, .setup = setup};
