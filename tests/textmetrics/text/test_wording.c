/* Length, repetition and copying, worked out by hand. */
#include "support/evaluation.h"

#include <math.h>

#define WITH_SOURCE "length compression coverage density novel1 novel2"

/* Its fragments are "the cat sat" and "the mat". */
#define PAIR                                                                                       \
    "'prediction': ['The cat sat by the mat.'], 'source': ['the cat sat on the mat all day long']"

START_TEST(an_output_is_set_against_its_source) {
    assert_values(WITH_SOURCE, "{" PAIR "}", 6, 9. / 6, 5. / 6, (9. + 4) / 6, 1. / 5, 2. / 5);
    /* "mat." is another word, and "The" is too, but not in a fragment. */
    assert_values(WITH_SOURCE, "{" PAIR ", 'compat': true}", 6, 9. / 6, 4. / 6, (9. + 1) / 6,
                  3. / 6, 4. / 5);
    assert_values(WITH_SOURCE, "{'prediction': ['猫在睡觉'], 'source': ['小猫正在睡觉。']}", 4, 1.5,
                  1, (1. + 9) / 4, 0, 1. / 3);
}
END_TEST

START_TEST(no_run_of_words_spans_two_sources) {
    assert_values(WITH_SOURCE, "{'prediction': ['a b c d'], 'source': [['x a b', 'c d y']]}", 4,
                  1.5, 1, 2, 0, 1. / 3);
}
END_TEST

START_TEST(repeats_are_counted_within_each_output) {
    assert_values("distinct1 distinct2 repetition1 repetition2",
                  "{'prediction': ['Да да да, нет', 'да нет']}", (2. / 4 + 1) / 2, (2. / 3 + 1) / 2,
                  1. / 2 / 2, 1. / 2 / 2);
}
END_TEST

/* The pairs are "a b" thrice, "b a" and "b c". None spans two outputs. */
START_TEST(distinct_runs_are_counted_across_outputs) {
    const char *names = "corpus_distinct1 corpus_distinct2 corpus_distinct4 corpus_distinct5";
    assert_values(names, "{'prediction': ['A b a b', '', 'c', 'a b c.']}", 3. / 8, 3. / 5, 1, NAN);
    assert_values(names, "{'prediction': ['A b a b', '', 'c', 'a b c.'], 'compat': true}", 5. / 8,
                  4. / 5, 1, NAN);
    assert_values("distinct1 corpus_distinct1",
                  "{'prediction': ['достопримечательность да', 'ДОСТОПРИМЕЧАТЕЛЬНОСТЬ да']}", 1,
                  0.5);
    assert_refused("corpus_distinct1", "{'prediction': ['a', 'b'], 'failed': [1]}", 1,
                   "no worst value");
}
END_TEST

START_TEST(an_output_with_too_few_words_is_left_out) {
    assert_values("length distinct2 distinct4 compression coverage",
                  "{'prediction': ['a a a', ''], 'source': ['a b c', 'a']}", 1.5, 0.5, NAN, 1, 1);
    assert_values("compression coverage novel1",
                  "{'prediction': ['a b', ''], 'source': ['a c', 'a'], 'compat': true}", 0.5, 0.25,
                  0.5);
}
END_TEST

START_TEST(only_a_metric_with_a_direction_has_a_worst_value_or_a_pass) {
    const char *input = "{'prediction': ['a b', 'c d'], 'failed': [1]}";
    assert_values("distinct1 repetition1", input, 0.5, 0.5);
    assert_refused("length", input, 1, "no worst value");
    assert_refused("length:pass@1", input, TM_NO_ROW, "no pass");
    assert_refused("coverage", input, TM_NO_ROW, "needs 'source'");
}
END_TEST

START_TEST(bleu_and_ter_each_keep_their_own_choice_of_tokenizer) {
    g_autoptr(evaluation) run = evaluation_prepare(
        "bleu ter", parse_quoted("{'prediction': ['a', '猫'], 'reference': ['a', '猫']}"));
    run->settings.tokenizer = "intl";
    ck_assert(evaluation_run(run));
    assert_contains(run->result->scores[0].signature, "tok:intl");
    assert_contains(run->result->scores[1].signature, "tok:by-row");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, an_output_is_set_against_its_source);
    tcase_add_test(tests, no_run_of_words_spans_two_sources);
    tcase_add_test(tests, repeats_are_counted_within_each_output);
    tcase_add_test(tests, distinct_runs_are_counted_across_outputs);
    tcase_add_test(tests, an_output_with_too_few_words_is_left_out);
    tcase_add_test(tests, only_a_metric_with_a_direction_has_a_worst_value_or_a_pass);
    tcase_add_test(tests, bleu_and_ter_each_keep_their_own_choice_of_tokenizer);
}
