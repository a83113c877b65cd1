#include "base/sort.h"
#include "support/test.h"

#include <math.h>

enum shape { EVEN, TIED, WIDE, CLUMPED, SHAPES };

static double random_number(GRand *random, enum shape shape) {
    switch (shape) {
    case EVEN:
        return g_rand_double_range(random, -1, 1);
    case TIED:
        return g_rand_int_range(random, -2, 3) * (g_rand_boolean(random) ? 1.0 : -1.0);
    case WIDE:
        return ldexp(g_rand_double(random), g_rand_int_range(random, -1000, 1000));
    default: /* clumps within clumps */
        return 1 + ldexp(1, -g_rand_int_range(random, 0, 53));
    }
}

START_TEST(sorts_stably) {
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    for (size_t count = 1; count < 100000; count = 3 * count + 1) {
        g_autofree double *numbers = g_new(double, count);
        g_autofree tm_sortable *items = g_new(tm_sortable, count);
        for (uint32_t i = 0; i < count; i++) {
            numbers[i] = random_number(random, _i);
            items[i] = (tm_sortable){tm_key_of(numbers[i]), i};
        }
        tm_arena scratch = {0};
        ck_assert(tm_sort(items, count, &scratch));
        tm_arena_release(&scratch);
        for (size_t i = 1; i < count; i++) {
            double before = numbers[items[i - 1].index], number = numbers[items[i].index];
            bool in_order =
                before < number || (before == number && items[i - 1].index < items[i].index);
            if (!in_order || tm_number_of(items[i].key) != number)
                ck_abort_msg("item %zu of %zu is out of place", i, count);
        }
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, sorts_stably, 0, SHAPES);
}
