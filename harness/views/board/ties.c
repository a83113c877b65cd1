#include "views/board/ties.h"

#include "base/parallel.h"
#include "views/compare/pairing.h"

#include <math.h>

static int smallest_first(const void *left, const void *right) {
    const double a = **(double *const *)left, b = **(double *const *)right;
    return (a > b) - (a < b);
}

void holm_adjust(double *p, size_t count) {
    g_autoptr(GPtrArray) tests = g_ptr_array_new();
    for (size_t i = 0; i < count; i++)
        if (!isnan(p[i]))
            g_ptr_array_add(tests, &p[i]);
    g_ptr_array_sort(tests, smallest_first);
    double floor = 0;
    for (size_t i = 0; i < tests->len; i++) {
        double *test = tests->pdata[i];
        *test = floor = fmax(floor, fmin(1, *test * (double)(tests->len - i)));
    }
}

struct matrix {
    scores *const *entries;
    size_t count;
    double *p;
};

/* Tests a row's pairs above the diagonal. */
static void test_row(void *context, size_t row) {
    const struct matrix *matrix = context;
    for (size_t column = 0; column < matrix->count; column++) {
        g_autoptr(pairing) pair =
            column > row ? pairing_new(matrix->entries[row], matrix->entries[column], NULL) : NULL;
        tm_comparison test;
        const bool tested = pair && pairing_test(pair, 0, &test, NULL);
        matrix->p[row * matrix->count + column] = tested ? test.p : NAN;
    }
}

double *pairwise_p(scores *const *entries, size_t count) {
    double *p = g_new(double, count *count);
    parallel_for(count, test_row, &(struct matrix){entries, count, p});
    holm_adjust(p, count * count);
    for (size_t row = 0; row < count; row++)
        for (size_t column = 0; column < row; column++)
            p[row * count + column] = p[column * count + row];
    return p;
}
