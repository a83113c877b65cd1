/* Standard errors and intervals, against published figures and the jackknife. */
#include "stats/inference.h"
#include "support/evaluation.h"

#include <math.h>

START_TEST(students_distribution_is_as_tabled) {
    const double table[][2] = {{1, 12.7062047}, {2, 4.3026527},   {9, 2.2621572},
                               {29, 2.0452296}, {120, 1.9799304}, {1000, 1.9623391},
                               {1e7, 1.9599642}};
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        ck_assert_double_eq_tol(tm_student_critical(table[i][0]), table[i][1], 1e-7);
        ck_assert_double_eq_tol(tm_student_p(-table[i][1], table[i][0]), 0.05, 1e-7);
    }
    ck_assert_double_eq_tol(tm_student_p(1, 1), 0.5, 1e-14);
}
END_TEST

START_TEST(a_perfect_score_is_still_uncertain) {
    json_t *input = json_object();
    for (int i = 0; i < 20; i++) {
        add_cell(input, "prediction", json_integer(1));
        add_cell(input, "reference", json_integer(1));
    }
    g_autoptr(evaluation) run = evaluate_json("accuracy success_rate recall f1 f1_macro", input);
    for (size_t i = 0; i < run->count; i++) {
        ck_assert_double_eq_tol(run->result->scores[i].low, 0.8389, 1e-4);
        ck_assert_double_eq(run->result->scores[i].high, 1);
    }
    g_autoptr(evaluation) areas =
        evaluate("roc_auc", "{'reference': [0, 0, 1, 1, 1], 'score': [1, 2, 3, 4, 5]}");
    ck_assert_double_eq_tol(areas->result->scores[0].low, 2 / (2 + 1.96 * 1.96), 1e-4);
}
END_TEST

START_TEST(intervals_stay_in_range) {
    g_autoptr(evaluation) run = evaluate(
        "toxicity mae", "{'score': [0.1, 0.9], 'prediction': [0, 9], 'reference': [0, 0]}");
    ck_assert(run->result->scores[0].low >= 0 && run->result->scores[0].high <= 1);
    ck_assert(run->result->scores[1].low == 0 && run->result->scores[1].high > 9);
    g_autoptr(evaluation) one = evaluate("judge_score", "{'score': [0.5]}");
    ck_assert(isnan(result_number(one, "judge_score/stderr")) &&
              isnan(result_number(one, "judge_score/ci95")));
}
END_TEST

START_TEST(a_large_offset_does_not_swamp_the_error) {
    g_autoptr(evaluation) run =
        evaluate("judge_score", "{'score': [1000000000001, 1000000000002, 1000000000003]}");
    ck_assert_double_eq_tol(result_number(run, "judge_score/stderr"), 1 / sqrt(3), 1e-12);
}
END_TEST

static const tm_result *evaluate_without(evaluation *run, size_t item) {
    tm_evaluator_free(run->evaluator);
    run->evaluator =
        tm_evaluator_new((const char *const *)run->names, run->count, &run->settings, NULL);
    tm_batch before = run->batch, after = run->batch;
    before.items = item;
    after.items -= item + 1;
    after.samples += item + 1;
    tm_evaluator_add(run->evaluator, &before, NULL);
    tm_evaluator_add(run->evaluator, &after, NULL);
    return tm_evaluator_finish(run->evaluator, NULL);
}

/* The jackknife has no answer for a total, for pairs, or for the largest of several close gaps. */
static bool suits_jackknife(const tm_score *score) {
    const char *others[] = {"l2", "flip_rate", "equalized_odds", "demographic_parity", NULL};
    return !isnan(score->standard_error) && !g_strv_contains(others, score->name);
}

START_TEST(errors_agree_with_the_jackknife) {
    skip_if_sanitized("it is too slow");
    enum { ITEMS = 300, MOST_METRICS = 16 };
    size_t kind = _i % RANDOM_KINDS;
    json_t *input = random_input(kind, ITEMS, 1 + 2 * (_i / RANDOM_KINDS), 5);
    if (kind > 1)
        json_object_del(input, "group");
    g_autoptr(evaluation) whole = evaluate_json(random_metrics[kind], input);
    g_autoptr(evaluation) run = evaluation_prepare(random_metrics[kind], json_incref(input));
    double sums[MOST_METRICS] = {0}, squares[MOST_METRICS] = {0};
    for (size_t item = 0; item < ITEMS; item++) {
        const tm_result *result = evaluate_without(run, item);
        for (size_t i = 0; i < run->count; i++) {
            double change = result->scores[i].value - whole->result->scores[i].value;
            sums[i] += change;
            squares[i] += change * change;
        }
    }
    for (size_t i = 0; i < run->count; i++) {
        const tm_score *score = &whole->result->scores[i];
        double jackknife = sqrt((squares[i] - sums[i] * sums[i] / ITEMS) * (ITEMS - 1) / ITEMS);
        ck_assert_msg(!suits_jackknife(score) ||
                          fabs(score->standard_error - jackknife) <= 0.05 * jackknife,
                      "%s: %g against %g", score->name, score->standard_error, jackknife);
    }
}
END_TEST

/* Rates of 1/2 in 4 and 1/4 in 4 have binomial variances of 1/16 and 3/64. */
START_TEST(a_gap_has_the_error_of_both_groups) {
    g_autoptr(evaluation) run =
        evaluate("demographic_parity",
                 "{'prediction': [1, 1, 0, 0, 1, 0, 0, 0], 'group': [1, 1, 1, 1, 2, 2, 2, 2]}");
    ck_assert_double_eq_tol(run->result->scores[0].standard_error, sqrt(7 / 64.0 * 8 / 7), 1e-12);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, errors_agree_with_the_jackknife, 0, 2 * RANDOM_KINDS);
    tcase_add_test(tests, students_distribution_is_as_tabled);
    tcase_add_test(tests, a_perfect_score_is_still_uncertain);
    tcase_add_test(tests, intervals_stay_in_range);
    tcase_add_test(tests, a_large_offset_does_not_swamp_the_error);
    tcase_add_test(tests, a_gap_has_the_error_of_both_groups);
}
