#include "support/evaluation.h"

#include <math.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(tm_sequential, tm_sequential_free)

/* Items gain or lose 1 with these chances. */
struct rivals {
    double gains, losses, margin;
    size_t items;
};

struct tally {
    double shares[TM_NO_WORSE + 1]; /* of the runs, by their decision */
    double items;                   /* that a run took, on average */
    double misses;                  /* the share whose interval left out the true gain */
};

static struct tally simulate(struct rivals truth, size_t runs, bool with_intervals) {
    g_autoptr(GRand) random = g_rand_new_with_seed(16);
    struct tally tally = {0};
    for (size_t run = 0; run < runs; run++) {
        g_autoptr(tm_sequential) test = tm_sequential_new(1, truth.margin, NULL);
        size_t items = 0;
        for (; items < truth.items && tm_sequential_decision(test) == TM_INCONCLUSIVE; items++) {
            double draw = g_rand_int(random) / 0x1p32;
            tm_sequential_add(test, (draw < truth.gains) - (draw >= 1 - truth.losses), NULL);
        }
        tally.shares[tm_sequential_decision(test)] += 1.0 / (double)runs;
        tally.items += (double)items / (double)runs;
        if (!with_intervals)
            continue;
        tm_sequential_estimate found = tm_sequential_measure(test);
        double gain = truth.gains - truth.losses;
        tally.misses += (gain < found.low || gain > found.high) / (double)runs;
    }
    return tally;
}

static const struct rivals equals[] = {
    {0.1, 0.1, 0, 14000}, {0.02, 0.02, 0, 2000}, {0.25, 0.25, 0, 300}};

START_TEST(equal_models_are_seldom_called_different) {
    skip_if_sanitized("it is too slow");
    struct tally found = simulate(equals[_i], 800, false);
    ck_assert_double_le(found.shares[TM_BETTER] + found.shares[TM_WORSE], 0.05);
    ck_assert_double_eq(found.shares[TM_NO_WORSE], 0);
}
END_TEST

/* Where every item differs the error rate is at its highest. Summed over all paths of wins and
 * losses, outside this library, it is 1.88% within 100 items; the bounds are 3 standard errors. */
START_TEST(the_error_rate_is_the_exact_one) {
    skip_if_sanitized("it is too slow");
    struct tally found = simulate((struct rivals){0.5, 0.5, 0, 100}, 20000, false);
    ck_assert_double_eq_tol(found.shares[TM_BETTER] + found.shares[TM_WORSE], 0.0188, 0.003);
}
END_TEST

START_TEST(a_model_worse_by_the_margin_seldom_passes) {
    skip_if_sanitized("it is too slow");
    struct tally found = simulate((struct rivals){0.04, 0.06, 0.02, 14000}, 400, false);
    ck_assert_double_le(found.shares[TM_BETTER] + found.shares[TM_NO_WORSE], 0.05);
    ck_assert_double_le(found.shares[TM_WORSE], 0.05);
}
END_TEST

START_TEST(a_small_part_of_the_items_decides) {
    skip_if_sanitized("it is too slow");
    struct tally gap = simulate((struct rivals){0.075, 0.125, 0, 14000}, 200, true);
    ck_assert_double_ge(gap.shares[TM_WORSE], 0.99);
    ck_assert_double_le(gap.items, 14000 / 10.0);
    ck_assert_double_le(gap.misses, 0.05);
    struct tally equal = simulate((struct rivals){0.05, 0.05, 0.02, 14000}, 200, false);
    ck_assert_double_ge(equal.shares[TM_NO_WORSE], 0.97);
    ck_assert_double_le(equal.items, 14000 / 5.0);
}
END_TEST

/* Every gain of 1 multiplies each part of the wealth by 1 plus its share. By hand, the parts add up
 * to 35.0 after eight, and to 62.2 after nine. The scale is that of the bound. */
START_TEST(nine_straight_wins_decide) {
    for (int sign = -1; sign <= 1; sign += 2) {
        g_autoptr(tm_sequential) test = tm_sequential_new(4, 0, NULL);
        for (int item = 0; item < 20; item++) {
            tm_decision decided = sign > 0 ? TM_BETTER : TM_WORSE;
            ck_assert_int_eq(tm_sequential_decision(test), item < 9 ? TM_INCONCLUSIVE : decided);
            ck_assert(tm_sequential_add(test, 4 * sign, NULL));
        }
        tm_sequential_estimate found = tm_sequential_measure(test);
        ck_assert_uint_eq(found.items, 9);
        ck_assert_double_eq(found.gain, 4 * sign);
        ck_assert_double_eq(sign > 0 ? found.high : found.low, 4 * sign);
    }
}
END_TEST

START_TEST(the_decision_is_what_the_interval_shows) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int run = 0; run < 40; run++) {
        double margin = run % 2 ? 0.3 : 0, shift = g_rand_double_range(random, -1, 1);
        g_autoptr(tm_sequential) test = tm_sequential_new(2, margin, NULL);
        for (int item = 0; item < 60; item++) {
            tm_sequential_add(test, shift + g_rand_double_range(random, -1, 1), NULL);
            tm_sequential_estimate found = tm_sequential_measure(test);
            ck_assert(found.low <= found.gain && found.gain <= found.high);
            ck_assert_int_eq(tm_sequential_decision(test), found.low > 0          ? TM_BETTER
                                                           : found.high < -margin ? TM_WORSE
                                                           : found.low > -margin  ? TM_NO_WORSE
                                                                                 : TM_INCONCLUSIVE);
        }
    }
}
END_TEST

START_TEST(what_would_void_the_guarantee_is_refused) {
    static const double settings[][2] = {{1, 1}, {1, -0.1}, {1, NAN}, {0, 0}, {INFINITY, 0}};
    tm_error error;
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        ck_assert_ptr_null(tm_sequential_new(settings[i][0], settings[i][1], &error));
    g_autoptr(tm_sequential) test = tm_sequential_new(1, 0, &error);
    ck_assert(!tm_sequential_add(test, NAN, &error) && !tm_sequential_add(test, -1.01, &error));
    assert_contains(error.message, "beyond the bound of 1");
    ck_assert(isnan(tm_sequential_measure(test).gain));
}
END_TEST

#define ANSWERS "'prediction': ['a', 'b', 'a'], 'reference': ['a', 'a', 'a'], 'group': [1, 2, 2]"

static const struct {
    const char *metric, *input;
    double width, weights[3];
    const char *refusal;
} weighed[] = {
    {"exact_match", ANSWERS, 1, {1, 1, 1}},
    {"group_mean:exact_match", ANSWERS, 1, {1.5, 0.75, 0.75}},
    {"levenshtein", ANSWERS, INFINITY, {1, 1, 1}},
    {"check_rate", "'score': [[1], [1, 0], [0, 0, 1]]", 1, {0.5, 1, 1.5}},
    {"judge_score", "'score': [0, 0.5, 1]", 1, {1, 1, 1}},
    {"judge_score", "'score': [1, 3, 5]", INFINITY, {1, 1, 1}},
    {"bleu", ANSWERS, .refusal = "bleu is not the mean"},
    {"success_rate", ANSWERS, 1, {1, 1, 1}},
    /* An output of one word has no pair of words, so it is left out of the mean. */
    {"repetition2", "'prediction': ['a a a', 'b', 'a b']", .refusal = "depends on its output"},
    {"f1_macro", ANSWERS, .refusal = "f1_macro gives no score to a single item"},
};

START_TEST(weights_make_a_metric_a_mean) {
    g_autofree char *input = g_strdup_printf("{%s}", weighed[_i].input);
    g_autoptr(evaluation) run = evaluation_prepare(weighed[_i].metric, parse_quoted(input));
    run->settings.keep_stats = true;
    ck_assert(evaluation_run(run));
    double weights[3], width = 0;
    tm_error error;
    ck_assert(tm_item_weights(run->evaluator, 0, weights, &width, &error) == !weighed[_i].refusal);
    if (weighed[_i].refusal) {
        assert_contains(error.message, weighed[_i].refusal);
        return;
    }
    ck_assert_double_eq(width, weighed[_i].width);
    ck_assert_mem_eq(weights, weighed[_i].weights, sizeof weights);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, nine_straight_wins_decide);
    tcase_add_test(tests, the_decision_is_what_the_interval_shows);
    tcase_add_test(tests, what_would_void_the_guarantee_is_refused);
    tcase_add_loop_test(tests, weights_make_a_metric_a_mean, 0, G_N_ELEMENTS(weighed));
    tcase_add_loop_test(tests, equal_models_are_seldom_called_different, 0, G_N_ELEMENTS(equals));
    tcase_add_test(tests, the_error_rate_is_the_exact_one);
    tcase_add_test(tests, a_model_worse_by_the_margin_seldom_passes);
    tcase_add_test(tests, a_small_part_of_the_items_decides);
}
