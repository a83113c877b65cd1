/* Paired tests: that intervals agree with them, cover the truth and stay in range. */
#include "stats/inference.h"
#include "support/evaluation.h"
#include "table.h"

#include <math.h>

static evaluation *evaluate_keeping(const char *metrics, json_t *input) {
    json_object_set_new(input, "keep_stats", json_true());
    return evaluate_json(metrics, input);
}

static tm_comparison compare_inputs(const char *metric, json_t *base, json_t *candidate) {
    g_autoptr(evaluation) a = evaluate_keeping(metric, base);
    g_autoptr(evaluation) b = evaluate_keeping(metric, candidate);
    tm_comparison found;
    ck_assert(tm_compare(a->evaluator, b->evaluator, 0, &found, NULL));
    return found;
}

static tm_comparison compare(const char *metric, const char *base, const char *candidate) {
    return compare_inputs(metric, parse_quoted(base), parse_quoted(candidate));
}

static double choose(int n, int k) {
    return round(exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)));
}

static double sign_test(int gains, int losses) {
    double tail = 0;
    for (int k = 0; k <= MIN(gains, losses); k++)
        tail += choose(gains + losses, k);
    return fmin(1, 2 * ldexp(tail, -gains - losses));
}

START_TEST(every_table_of_changes_agrees_with_the_sign_test) {
    for (int items = 2; items <= 40; items++)
        for (int gains = 0; gains <= items; gains++)
            for (int losses = 0; gains + losses <= items; losses++) {
                tm_interval found = tm_paired_proportions(gains, losses, items);
                double p = sign_test(gains, losses), change = (double)(gains - losses) / items;
                bool sound = fabs(tm_mcnemar_p(gains, losses) - p) < 1e-10 &&
                             (found.low > 0 || found.high < 0) == (p < 0.05) &&
                             found.low <= change + 1e-12 && found.high >= change - 1e-12 &&
                             found.low >= -1 - 1e-12 && found.high <= 1 + 1e-12 &&
                             (p < 0.05 || tm_mcnemar_detectable(gains + losses, items) > change);
                if (!sound)
                    ck_abort_msg("%d up and %d down of %d", gains, losses, items);
            }
}
END_TEST

/* When every item changed, all doubt on the far side is in the share of gains, whose limit from
 * scipy.stats.binomtest(3, 20).proportion_ci() is 0.0320709. With none changed it is in the share
 * that changes, which is at most 1 - 0.025^(1/20). */
START_TEST(the_ends_are_clopper_and_pearsons) {
    ck_assert_double_eq_tol(tm_paired_proportions(3, 17, 20).low, 2 * 0.0320709 - 1, 1e-6);
    ck_assert_double_eq_tol(tm_paired_proportions(0, 0, 20).high, 1 - pow(0.025, 0.05), 1e-9);
}
END_TEST

/* Sums the chance of every table, so nothing is left to a seed. */
static void check_chances(int items, double up, double down) {
    double covered = 0;
    for (int gains = 0; gains <= items; gains++)
        for (int losses = 0; gains + losses <= items; losses++) {
            tm_interval found = tm_paired_proportions(gains, losses, items);
            if (found.low <= up - down && up - down <= found.high)
                covered += choose(items, gains) * choose(items - gains, losses) * pow(up, gains) *
                           pow(down, losses) * pow(1 - up - down, items - gains - losses);
        }
    ck_assert_msg(covered >= 0.935, "%d items, %g up and %g down: %g", items, up, down, covered);
}

static const int sample_sizes[] = {5, 12, 30};

START_TEST(the_interval_of_a_change_covers_the_truth) {
    for (int up = 1; up < 100; up += 7)
        for (int down = 0; down <= up && up + down < 100; down += 6)
            check_chances(sample_sizes[_i], up / 100.0, down / 100.0);
}
END_TEST

/* Five of five give p = 1/16, so no change is ever shown. scipy.stats.nct gives 2.8016 standard
 * errors for power of four fifths with many degrees of freedom, and 3.7611 with four. */
START_TEST(what_is_detectable_allows_for_few_items) {
    ck_assert(isinf(tm_mcnemar_detectable(0, 5)));
    ck_assert_double_ge(pow(tm_mcnemar_detectable(0, 6), 6), 0.8);
    ck_assert_double_eq_tol(tm_student_detectable(1, 1e6), 2.8016, 1e-4);
    ck_assert_double_eq_tol(tm_student_detectable(1, 4), 3.7611, 0.03);
}
END_TEST

static void assert_sound(const tm_score *score, const tm_comparison *test, guint32 seed) {
    tm_instance metric;
    tm_table_find(score->name, &metric, NULL);
    double low = metric.descriptor->low - 1e-12, high = metric.descriptor->high + 1e-12;
    ck_assert_msg(isnan(score->low) || (low <= score->low && score->low <= score->value &&
                                        score->value <= score->high && score->high <= high),
                  "%s, seed %u: %g to %g", score->name, seed, score->low, score->high);
    ck_assert(!test->reason == !isnan(test->p) && !test->reason == !isnan(test->low));
    ck_assert_msg(
        test->reason || ((test->low > 0 || test->high < 0) == (test->p < 0.05) &&
                         test->low <= test->difference && test->difference <= test->high &&
                         test->low >= low - high && test->high <= high - low),
        "%s, seed %u: %g to %g, p = %g", score->name, seed, test->low, test->high, test->p);
}

START_TEST(any_metric_stays_in_range_and_agrees_with_its_test) {
    size_t tested = 0;
    for (guint32 seed = 0; seed < 120; seed++) {
        g_autoptr(evaluation) a =
            evaluation_prepare(random_metrics[_i], random_input(_i, 2 + seed % 24, 1, seed));
        g_autoptr(evaluation) b =
            evaluation_prepare(random_metrics[_i], random_input(_i, 2 + seed % 24, 1, ~seed));
        a->settings.keep_stats = b->settings.keep_stats = true;
        if (!evaluation_run(a) || !evaluation_run(b))
            continue;
        for (size_t i = 0; i < a->count; i++) {
            tm_comparison test;
            if (!tm_compare(a->evaluator, b->evaluator, i, &test, NULL))
                continue;
            assert_sound(&a->result->scores[i], &test, seed);
            tested += !test.reason;
        }
    }
    ck_assert_uint_gt(tested, 50);
}
END_TEST

/* Only the four positives bear on recall, and three of them changed: p is twice 1/8. */
START_TEST(a_rate_is_tested_on_the_items_that_it_counts) {
#define LABELS "'reference': [1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0]"
    const char *few = "{'prediction': [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0], " LABELS "}";
    const char *all = "{'prediction': [1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0], " LABELS "}";
    tm_comparison found = compare("recall", few, all);
    ck_assert_str_eq(found.test, "mcnemar");
    ck_assert_double_eq_tol(found.p, 0.25, 1e-12);
    ck_assert_double_eq_tol(compare("specificity", few, all).p, 0.125, 1e-12);
    assert_contains(compare("precision", few, all).reason, "rests on one item");
}
END_TEST

/* Five errors more of eight, and none fewer: p is twice 1/32, as it is for accuracy. */
START_TEST(any_scores_of_0_or_1_get_the_exact_test) {
#define ZEROS "[0, 0, 0, 0, 0, 0, 0, 0]"
    tm_comparison found =
        compare("mae", "{'prediction': " ZEROS ", 'reference': " ZEROS "}",
                "{'prediction': [1, 1, 1, 1, 1, 0, 0, 0], 'reference': " ZEROS "}");
    ck_assert_double_eq_tol(found.p, 0.0625, 1e-12);
}
END_TEST

START_TEST(rounding_is_no_difference) {
    json_t *inputs[] = {json_object(), json_object()};
    for (int i = 0; i < 20; i++) {
        add_cell(inputs[0], "score", json_real(0.3));
        add_cell(inputs[1], "score", json_real(nextafter(0.3, 1)));
    }
    tm_comparison found = compare_inputs("judge_score", inputs[0], inputs[1]);
    ck_assert(found.difference == 0 && found.p == 1 && found.high == 0);
}
END_TEST

START_TEST(a_few_equal_changes_prove_nothing) {
    assert_contains(compare("judge_score", "{'score': [0.1, 0.2]}", "{'score': [0.2, 0.3]}").reason,
                    "same amount");
    ck_assert_double_eq(
        compare("judge_score", "{'score': [2, 3, 2, 3, 2, 3]}", "{'score': [3, 4, 3, 4, 3, 4]}").p,
        0);
#define CLASSES "'reference': [1, 1, 0, 0, 0, 0, 0, 0]"
    assert_contains(compare("roc_auc", "{'score': [0, 0, 1, 1, 1, 1, 1, 1], " CLASSES "}",
                            "{'score': [1, 1, 0, 0, 0, 0, 0, 0], " CLASSES "}")
                        .reason,
                    "same amount");
}
END_TEST

/* Two scores 0.2 apart have a standard error of 0.1, and t is 12.7062047. */
START_TEST(scores_of_any_scale_show_their_own_range) {
    static const struct {
        const char *input;
        double low, high;
    } cases[] = {
        {"{'score': [0.7, 0.9]}", 0, 1},
        {"{'score': [0.9, 1.1]}", 0, 2.2706205},
        {"{'score': [-0.1, 0.1]}", -1.2706205, 1.2706205},
        {"{'score': [0.7, 0.9, 0], 'group': ['a', 'a', 'b']}", 0, 1},
        {"{'score': [0, 1, 9], 'group': ['a', 'a', 'b']}", 0, 6.8531024},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(evaluation) run = evaluate("judge_score", cases[i].input);
        const char *path =
            run->result->groups ? "groups/a/metrics/judge_score/ci95" : "judge_score/ci95";
        const tm_node *interval = result_node(run->result, path);
        ck_assert_double_eq_tol(interval->first->number, cases[i].low, 1e-7);
        ck_assert_double_eq_tol(interval->first->next->number, cases[i].high, 1e-7);
    }
    tm_comparison found = compare("judge_score", "{'score': [0.1, 0.9]}", "{'score': [0.8, 0.3]}");
    ck_assert(found.low == -1 && found.high == 1 && isinf(found.detectable));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, every_table_of_changes_agrees_with_the_sign_test);
    tcase_add_test(tests, the_ends_are_clopper_and_pearsons);
    tcase_add_loop_test(tests, the_interval_of_a_change_covers_the_truth, 0,
                        G_N_ELEMENTS(sample_sizes));
    tcase_add_test(tests, what_is_detectable_allows_for_few_items);
    tcase_add_loop_test(tests, any_metric_stays_in_range_and_agrees_with_its_test, 0, RANDOM_KINDS);
    tcase_add_test(tests, a_rate_is_tested_on_the_items_that_it_counts);
    tcase_add_test(tests, any_scores_of_0_or_1_get_the_exact_test);
    tcase_add_test(tests, rounding_is_no_difference);
    tcase_add_test(tests, a_few_equal_changes_prove_nothing);
    tcase_add_test(tests, scores_of_any_scale_show_their_own_range);
}
