/* A simulated server, whose wrong answers are slower, fills the prefix that a live run decides on.
 */
#include "run/against/prefix.h"
#include "support/evaluation.h"

enum { ITEMS = 250, MOST_UNDER_WAY = 64 };

struct world {
    bool base[ITEMS], candidate[ITEMS];
    double delays[ITEMS];
};

struct finding {
    tm_decision decision;
    size_t used, asked;
};

static void draw_world(struct world *self, double base, double candidate, GRand *random) {
    for (size_t i = 0; i < ITEMS; i++) {
        self->base[i] = g_rand_double(random) < base;
        self->candidate[i] = g_rand_double(random) < candidate;
        self->delays[i] = g_rand_double_range(random, 1, 2) * (self->candidate[i] ? 1 : 20);
    }
}

/* With `as_they_come`, replies are tested in the order of their arrival, as they must not be. */
static struct finding simulate(const struct world *world, size_t concurrency, double margin,
                               bool as_they_come) {
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(size_t));
    for (size_t i = 0; i < ITEMS; i++)
        g_array_append_val(order, i);
    g_autoptr(output_index) index = output_index_new(ITEMS);
    g_autoptr(prefix) front = prefix_new(&(struct prefix_job){order, index, 1, concurrency});
    const struct model_order *asking = prefix_model_order(front);
    tm_sequential *test = tm_sequential_new(1, margin, NULL);
    struct flight {
        size_t item;
        double due;
    } flying[MOST_UNDER_WAY];
    struct finding found = {0};
    size_t under_way = 0;
    for (double now = 0; found.used < ITEMS && found.decision == TM_INCONCLUSIVE;) {
        for (; under_way < concurrency && found.asked < asking->reach(front); found.asked++)
            flying[under_way++] = (struct flight){found.asked, now + world->delays[found.asked]};
        if (under_way == 0)
            ck_abort_msg("the run is stuck after %zu items", found.used);
        struct flight *first = flying;
        for (size_t i = 1; i < under_way; i++)
            first = flying[i].due < first->due ? &flying[i] : first;
        struct output_key key = {first->item};
        now = first->due;
        *first = flying[--under_way];
        output_index_put(index, key, (struct log_place){0}, false);
        asking->stored(front, key, false);

        size_t length = as_they_come ? found.used + 1 : prefix_length(front);
        for (; found.used < length && found.decision == TM_INCONCLUSIVE; found.used++) {
            size_t item = as_they_come ? key.item : found.used;
            tm_sequential_add(test, world->candidate[item] - world->base[item], NULL);
            found.decision = tm_sequential_decision(test);
        }
        prefix_advance(front, found.used);
    }
    tm_sequential_free(test);
    return found;
}

static const struct {
    double base, candidate, margin;
} wrongly_favoured[] = {{0.6, 0.6, 0}, {0.6, 0.5, 0.1}};

START_TEST(slow_wrong_answers_raise_no_error_rate) {
    enum { RUNS = IS_SANITIZED ? 200 : 1000 };
    g_autoptr(GRand) random = g_rand_new_with_seed(16);
    double margin = wrongly_favoured[_i].margin;
    size_t errors = 0, naive_errors = 0;
    for (size_t run = 0; run < RUNS; run++) {
        struct world world;
        draw_world(&world, wrongly_favoured[_i].base, wrongly_favoured[_i].candidate, random);
        errors += simulate(&world, MOST_UNDER_WAY, margin, false).decision != TM_INCONCLUSIVE;
        naive_errors += simulate(&world, MOST_UNDER_WAY, margin, true).decision != TM_INCONCLUSIVE;
    }
    ck_assert_uint_le(errors, RUNS / 20);
    ck_assert_uint_gt(naive_errors, RUNS / 2);
}
END_TEST

START_TEST(concurrency_changes_no_decision) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t run = 0; run < 50; run++) {
        struct world world;
        draw_world(&world, 0.6, g_rand_double(random), random);
        struct finding alone = simulate(&world, 1, 0, false), many = simulate(&world, 7, 0, false);
        ck_assert_uint_eq(alone.asked, alone.used);
        ck_assert(many.decision == alone.decision && many.used == alone.used);
    }
}
END_TEST

/* The failure that an earlier run left is being asked for again. */
START_TEST(an_item_ends_with_its_last_sample_or_a_new_failure) {
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(size_t));
    g_array_append_vals(order, (size_t[]){1, 0}, 2);
    g_autoptr(output_index) index = output_index_new(2);
    g_autoptr(prefix) front = prefix_new(&(struct prefix_job){order, index, 2, 1});
    output_index_put(index, (struct output_key){1, 0}, (struct log_place){0}, true);
    static const struct {
        struct output_key key;
        bool failed;
        size_t length;
    } lines[] = {{{0, 0}, false, 0}, {{1, 1}, false, 0}, {{1, 0}, true, 1}, {{0, 1}, false, 2}};
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        output_index_put(index, lines[i].key, (struct log_place){0}, lines[i].failed);
        prefix_model_order(front)->stored(front, lines[i].key, lines[i].failed);
        ck_assert_uint_eq(prefix_length(front), lines[i].length);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, slow_wrong_answers_raise_no_error_rate, 0,
                        G_N_ELEMENTS(wrongly_favoured));
    tcase_add_test(tests, concurrency_changes_no_decision);
    tcase_add_test(tests, an_item_ends_with_its_last_sample_or_a_new_failure);
}
