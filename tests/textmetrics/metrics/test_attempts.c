/* Correct, incorrect and not attempted. The values are worked by hand, and Wilson's limits are
 * those of scipy's binomtest. */
#include "support/evaluation.h"

#include <math.h>

static const char ALL[] = "share_correct correct_given_attempted attempt_f_score";

START_TEST(the_three_figures) {
    g_autoptr(evaluation) run = evaluate(ALL, "{'score': [1, 1, 1, 0, 0.5, 0.5, 0.5, 0.5]}");
    const tm_score *scores = run->result->scores;
    ck_assert_double_eq_tol(scores[0].value, 3.0 / 8, 1e-12);
    ck_assert_double_eq_tol(scores[1].value, 3.0 / 4, 1e-12);
    ck_assert_double_eq_tol(scores[2].value, 0.5, 1e-12);
    /* Wilson's, for 3 of the 4 attempts. */
    ck_assert_double_eq_tol(scores[1].low, 0.300642, 1e-6);
    ck_assert_double_eq_tol(scores[1].high, 0.954413, 1e-6);
    /* The F-score is a ratio of sums, with residuals 2c - (1 + a) / 2: three of 1, one of -1 and
     * four of -1/2, over a denominator of 12. */
    ck_assert_double_eq_tol(scores[2].standard_error, sqrt(5 * 8.0 / 7) / 12, 1e-6);
}
END_TEST

START_TEST(a_model_that_never_answers) {
    assert_values(ALL, "{'score': [0.5, 0.5, 0.5]}", 0, NAN, 0);
    g_autoptr(evaluation) run = evaluate(ALL, "{'score': [0.5, 0, 0.5, 0]}");
    for (size_t i = 0; i < run->count; i++)
        ck_assert_double_gt(run->result->scores[i].high, 0.4);
}
END_TEST

START_TEST(a_row_without_output_is_incorrect) {
    assert_values(ALL, "{'score': [1, 0.5, 0.5], 'failed': [2]}", 1.0 / 3, 0.5, 0.4);
}
END_TEST

START_TEST(other_scores_are_refused) {
    assert_refused("share_correct", "{'score': [1, 0.75]}", 1, "0.5 for not attempted");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_three_figures);
    tcase_add_test(tests, a_model_that_never_answers);
    tcase_add_test(tests, a_row_without_output_is_incorrect);
    tcase_add_test(tests, other_scores_are_refused);
}
