/* One sum over another. The values are worked by hand. */
#include "support/evaluation.h"

#include <math.h>

START_TEST(a_long_row_weighs_more) {
    g_autoptr(evaluation) run =
        evaluate("ratio exp_ratio", "{'score': [[1, 1], [2, 5], [0, 0], [1, 2]]}");
    const tm_score *scores = run->result->scores;
    ck_assert_double_eq_tol(scores[0].value, 0.5, 1e-12);
    ck_assert_double_eq_tol(scores[1].value, exp(0.5), 1e-12);
    /* The residuals are 1/2, -1/2, 0 and 0, over a denominator of 8. */
    ck_assert_double_eq_tol(scores[0].standard_error, sqrt(0.5 * 4 / 3) / 8, 1e-6);
}
END_TEST

START_TEST(no_count_gives_no_value) {
    assert_values("ratio exp_ratio", "{'score': [[0, 0], [0, 0]]}", NAN, NAN);
}
END_TEST

START_TEST(other_scores_are_refused) {
    assert_refused("ratio", "{'score': [[1, 2], [1, 2, 3]]}", 1, "two numbers");
    assert_refused("ratio", "{'score': [[1, 2], [1, -2]]}", 1, "0 or more");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_long_row_weighs_more);
    tcase_add_test(tests, no_count_gives_no_value);
    tcase_add_test(tests, other_scores_are_refused);
}
