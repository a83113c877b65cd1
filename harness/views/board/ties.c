#include "views/board/ties.h"

#include "base/parallel.h"
#include "store/statistics_file.h"
#include "views/compare/pairing.h"

#include <math.h>

/* Bounds memory: runs are held until they have this many items, and the rest read one by one. */
enum { ITEMS_HELD = 2000000 };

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
    const summary *const *runs;
    size_t count;
    bool identified;
    statistics **loaded; /* for each run; NULL while it is not in memory */
    GError **errors;
    size_t first; /* the run that index 0 of a parallel loop means */
    double *p, *rises;
};

static void load(void *context, size_t index) {
    const struct matrix *self = context;
    const size_t run = self->first + index;
    const char *const names[] = {summary_score_at(self->runs[run], 0)->name, NULL};
    if (!self->errors[run])
        self->loaded[run] =
            statistics_read_to_pair(self->runs[run], names, self->identified, &self->errors[run]);
}

/* Tests a run against each earlier one that is in memory. */
static void test_column(void *context, size_t index) {
    const struct matrix *self = context;
    const size_t column = self->first + index;
    for (size_t row = 0; self->loaded[column] && row < column; row++) {
        g_auto(pairing) pair = {0};
        tm_comparison test;
        if (self->loaded[row] &&
            pairing_init(&pair, self->loaded[row], self->loaded[column], NULL) &&
            pairing_test(&pair, 0, &test, NULL)) {
            self->p[row * self->count + column] = test.p;
            self->rises[row * self->count + column] = test.difference;
            self->rises[column * self->count + row] = -test.difference;
        }
    }
}

/* Holds the runs from `start` to `end` in memory, and tests them with each other and with every
 * later run in turn. */
static void test_rows(struct matrix *self, size_t start, size_t end) {
    self->first = start;
    parallel_for(end - start, load, self);
    parallel_for(end - start, test_column, self);
    for (self->first = end; self->first < self->count; self->first++) {
        load(self, 0);
        test_column(self, 0);
        g_clear_pointer(&self->loaded[self->first], statistics_free);
    }
    for (size_t i = start; i < end; i++)
        g_clear_pointer(&self->loaded[i], statistics_free);
}

double *pairwise_p(const summary *const *runs, size_t count, double *rises, GError **errors) {
    g_autofree statistics **loaded = g_new0(statistics *, count);
    struct matrix self = {runs,
                          count,
                          .loaded = loaded,
                          .errors = errors,
                          .p = g_new(double, (count * count)),
                          .rises = rises};
    for (size_t i = 0; i < count * count; i++)
        self.p[i] = rises[i] = NAN;
    if (count < 2)
        return self.p;
    /* Runs that skip no item hold the same ones in one order, and their ids need not be read. */
    for (size_t i = 0; i < count; i++)
        self.identified |= runs[i]->items != runs[i]->setup.count;
    const size_t held = MAX(1, ITEMS_HELD / MAX(1, runs[0]->setup.count));
    for (size_t start = 0; start + 1 < count; start += held)
        test_rows(&self, start, MIN(start + held, count));

    holm_adjust(self.p, count * count);
    for (size_t row = 0; row < count; row++)
        for (size_t column = 0; column < row; column++)
            self.p[row * count + column] = self.p[column * count + row];
    return self.p;
}
