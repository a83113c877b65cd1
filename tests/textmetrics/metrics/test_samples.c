/* Metrics over an item's samples, and the metrics that mark those. */
#include "stats/majority.h"
#include "support/evaluation.h"

#include <math.h>

/* Of five samples, two say 1/2 in different ways, one says 3, one 4, and one has no answer. */
#define HALVES                                                                                     \
    "'prediction': ['so \\\\boxed{0.5}', '\\\\boxed{3}', 'The answer is 1/2.', '\\\\boxed{4}', "   \
    "'<think>3'], "                                                                                \
    "'reference': ['\\\\frac12', '\\\\frac12', '\\\\frac12', '\\\\frac12', '\\\\frac12'], "        \
    "'samples': [5]"

START_TEST(equivalent_answers_vote_together) {
    /* Of the ten pairs, one is both halves, two are a half and no vote, and four are a tie. */
    assert_values("math_match maj@5 maj@2 avg@5 pass@2", "{" HALVES "}", 0.4, 1, 0.5, 0.4, 0.7);
    assert_values("math_match:maj@5 math_match:pass^2 pass@5", "{" HALVES "}", 1, 0.1, 0);
}
END_TEST

static const char *const orders[] = {"'40', '0.4', '40%'", "'40%', '40', '0.4'",
                                     "'0.4', '40%', '40'"};

START_TEST(the_order_of_samples_never_changes_a_vote) {
    g_autofree char *input = g_strdup_printf(
        "{'prediction': [%s], 'reference': [40, 40, 40], 'samples': [3]}", orders[_i]);
    assert_values("math_match:maj@3", input, 1);
}
END_TEST

START_TEST(hedges_and_shrugs_have_no_vote) {
    assert_values("math_match:maj@5",
                  "{'prediction': ['No idea.', 'No idea.', '4 or 6', '4 or 6', '4'], 'reference': "
                  "[4, 4, 4, 4, 4], 'samples': [5]}",
                  1);
}
END_TEST

START_TEST(a_marker_is_signed_however_it_was_named) {
    g_autoptr(evaluation) run = evaluate("pass@2 math_match:pass@2 math_match", "{" HALVES "}");
    ck_assert_str_eq(run->result->scores[0].signature, "metric:pass@2|of:math_match|rules:1");
    ck_assert_str_eq(run->result->scores[1].signature, run->result->scores[0].signature);
}
END_TEST

START_TEST(any_metric_can_mark) {
    assert_values("maj@3 avg@3 pass@1",
                  "{'prediction': ['B', 'b ', 'C'], 'reference': ['C', 'C', 'C'], 'samples': [3]}",
                  0, 1.0 / 3, 1.0 / 3);
    assert_values("maj@3",
                  "{'prediction': ['', '', 'C'], 'reference': ['C', 'C', 'C'], 'samples': [3]}", 1);
    assert_values("maj@3", "{'prediction': ['f', 'g', 'f'], 'verdict': [1, 0, 1], 'samples': [3]}",
                  1);
    assert_values("judge_score:maj@3 judge_score:avg@2",
                  "{'prediction': ['x', 'y', 'x'], 'score': [4, 1, 5], 'samples': [3]}", 4.5,
                  10.0 / 3);
    assert_values("rouge1:avg@2 rouge1 squad_em:pass@2",
                  "{'prediction': ['cold day', 'a cold night'], 'reference': ['cold night', 'cold "
                  "night'], 'samples': [2]}",
                  0.65, 0.65, 1);
    assert_refused("judge_score:pass@1", "{'score': [1, 0.5], 'samples': [2]}", 1,
                   "marks of 0 or 1");
    assert_refused("maj@3", "{'prediction': ['a', 'a'], 'verdict': [1, 1], 'samples': [2]}", 0,
                   "at least 3 samples");
}
END_TEST

static const char *const meaningless_names[][2] = {{"roc_auc:avg@2", "no mark"},
                                                   {"wer:pass@2", "no pass"},
                                                   {"pass@1:maj@2", "no mark"},
                                                   {"rouge1:rouge2", "follow a colon"},
                                                   {"mathmatch:maj@2", "'math_match'"}};

START_TEST(names_that_mean_nothing_are_refused) {
    tm_error error;
    ck_assert(!tm_evaluator_new(meaningless_names[_i], 1, &(tm_settings){.roles = ~0U}, &error));
    assert_contains(error.message, meaningless_names[_i][1]);
}
END_TEST

START_TEST(each_sample_keeps_its_mark) {
    g_autoptr(evaluation) run =
        evaluation_prepare("maj@5 math_match", parse_quoted("{" HALVES "}"));
    tm_evaluator *evaluator = tm_evaluator_new((const char **)run->names, 2, &run->settings, NULL);
    const tm_table *marks = tm_sample_scores(tm_evaluator_score_item(evaluator, &run->batch, NULL));
    ck_assert(marks->rows == 5 && marks->count == 2);
    for (size_t row = 0; row < 5; row++)
        for (size_t metric = 0; metric < 2; metric++)
            ck_assert_double_eq(marks->columns[metric].numbers[row], row == 0 || row == 2);
    tm_evaluator_free(evaluator);
}
END_TEST

enum { MOST = 11 };

/* Goes through every draw. Kind 0 stands for no vote, and worths[kind] is its mark. */
static double vote_naively(const unsigned *kinds, const double *worths, unsigned count,
                           unsigned k) {
    double sum = 0, draws = 0;
    for (unsigned draw = 0; draw < 1U << count; draw++) {
        if ((unsigned)__builtin_popcount(draw) != k)
            continue;
        unsigned votes[MOST + 1] = {0}, most = 0;
        for (unsigned i = 0; i < count; i++)
            if (draw >> i & 1 && kinds[i] && ++votes[kinds[i]] > most)
                most = votes[kinds[i]];
        double leaders = 0, worth = 0;
        for (unsigned kind = 1; most && kind <= MOST; kind++) {
            leaders += votes[kind] == most;
            worth += votes[kind] == most ? worths[kind] : 0;
        }
        sum += most ? worth / leaders : worths[0];
        draws++;
    }
    return sum / draws;
}

START_TEST(a_majority_is_the_mean_over_every_draw) {
    g_autoptr(GRand) dice = g_rand_new_with_seed(8);
    for (int trial = 0; trial < 1500; trial++) {
        unsigned count = g_rand_int_range(dice, 1, MOST + 1),
                 k = g_rand_int_range(dice, 1, (int)count + 1);
        unsigned spread = g_rand_int_range(dice, 1, MOST + 2), kinds[MOST], known = 0;
        uint32_t numbers[MOST + 1], numbered[MOST];
        double worths[MOST + 1], marks[MOST], mark = NAN;
        for (unsigned kind = 0; kind <= MOST; kind++) {
            worths[kind] = g_rand_int_range(dice, 0, 3);
            numbers[kind] = UINT32_MAX;
        }
        for (unsigned i = 0; i < count; i++) {
            kinds[i] = g_rand_int_range(dice, 0, (int)spread);
            if (kinds[i] && numbers[kinds[i]] == UINT32_MAX)
                numbers[kinds[i]] = known++;
            numbered[i] = numbers[kinds[i]];
            marks[i] = worths[kinds[i]];
        }
        ck_assert(tm_majority_mark(marks, numbered, count, k, &mark));
        ck_assert_double_eq_tol(mark, vote_naively(kinds, worths, count, k), 1e-12);
    }
}
END_TEST

/* By symmetry, each of four answers with as many samples wins a quarter of the time. */
START_TEST(many_samples_do_not_overflow) {
    enum { COUNT = 2000 };
    static double marks[COUNT];
    static uint32_t kinds[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        kinds[i] = i % 4;
        marks[i] = i % 4 == 2;
    }
    double mark = NAN;
    ck_assert(tm_majority_mark(marks, kinds, COUNT, 256, &mark));
    ck_assert_double_eq_tol(mark, 0.25, 1e-9);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, equivalent_answers_vote_together);
    tcase_add_test(tests, a_marker_is_signed_however_it_was_named);
    tcase_add_loop_test(tests, the_order_of_samples_never_changes_a_vote, 0, G_N_ELEMENTS(orders));
    tcase_add_test(tests, hedges_and_shrugs_have_no_vote);
    tcase_add_test(tests, any_metric_can_mark);
    tcase_add_loop_test(tests, names_that_mean_nothing_are_refused, 0,
                        G_N_ELEMENTS(meaningless_names));
    tcase_add_test(tests, each_sample_keeps_its_mark);
    tcase_add_test(tests, a_majority_is_the_mean_over_every_draw);
    tcase_add_test(tests, many_samples_do_not_overflow);
}
