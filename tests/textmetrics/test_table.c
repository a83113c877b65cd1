#include "metric.h"
#include "support/evaluation.h"
#include "table.h"

#include <math.h>

START_TEST(every_row_is_complete_and_can_be_found) {
    const tm_metric *row;
    for (size_t i = 0; (row = tm_metric_at(i)); i++) {
        ck_assert(*row->family && *row->meaning && *row->input && *row->range && row->roles);
        g_autofree char *name = g_strdup(row->pattern);
        if (strchr(name, '<'))
            g_strlcpy(strchr(name, '<'), "2", sizeof "2");
        tm_instance metric;
        ck_assert(tm_table_find(name, &metric, NULL));
        const tm_descriptor *descriptor = metric.descriptor;
        ck_assert_ptr_eq(&descriptor->info, row);
        ck_assert_msg(descriptor->low < descriptor->high, "%s has no range", name);
        ck_assert(descriptor->width <= TM_MAX_WIDTH && !descriptor->width != !descriptor->estimate);
    }
}
END_TEST

START_TEST(intervals_are_kept_to_the_range_that_is_listed) {
    const tm_metric *row;
    for (size_t i = 0; (row = tm_metric_at(i)); i++) {
        const tm_descriptor *descriptor = (const tm_descriptor *)row; /* its first member */
        char *rest;
        double low = g_ascii_strtod(row->range, &rest);
        if (rest == row->range)
            continue;
        double high = g_str_has_prefix(rest, " to ") ? g_ascii_strtod(rest + 4, NULL) : INFINITY;
        bool agrees = g_str_has_prefix(rest, " or less")
                          ? descriptor->high == low && isinf(descriptor->low)
                          : descriptor->low == low && descriptor->high == high;
        ck_assert_msg(agrees, "%s is listed as %s", row->pattern, row->range);
    }
}
END_TEST

START_TEST(a_wrong_name_gets_advice) {
    const char *cases[][2] = {{"acuracy", "did you mean 'accuracy'"},
                              {"F1-macro", "did you mean 'f1_macro'"},
                              {"pass10", "did you mean 'pass@10'"},
                              {"ndgc@05", "did you mean 'ndcg@5'"},
                              {"Rogue1", "did you mean 'rouge1'"},
                              {"blue", "did you mean 'bleu'"},
                              {"sacreBLEU", "write bleu"},
                              {"pearsonr", "its square"},
                              {"bleu4", "did you mean 'bleu'"},
                              {"mpa@8", "did you mean 'map@8'"},
                              {"nap@8", "did you mean 'map@8'"},
                              {"presicion", "did you mean 'precision'"},
                              {"perplexities", "did you mean 'perplexity'"},
                              {"pass@0", "takes 1 to"},
                              {"pass@<k>", "put a number"},
                              {"zzzzzzzzzz", "unknown metric 'zzzzzzzzzz'"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        tm_error error;
        ck_assert_ptr_null(tm_metric_find(cases[i][0], &error));
        ck_assert_int_eq(error.status, TM_ERROR_METRIC);
        assert_contains(error.message, cases[i][1]);
    }
}
END_TEST

START_TEST(another_word_gets_no_suggestion) {
    const char *cases[][2] = {{"maj@8", "map@8"}, {"max@100", "map@100"}, {"api", "pair"},
                              {"ter", "wer"},     {"cider", "cer"},       {"bleurt", "bleu"},
                              {"f2", "f1"},       {"em", "emd"},          {"top_k", "top_p"},
                              {"seed", "stem"},   {"--fast", "--best"},   {"mape", "mae"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        ck_assert_msg(tm_nearest_name(cases[i][0], &cases[i][1], 1) == 1, "%s", cases[i][0]);
}
END_TEST

START_TEST(the_nearest_name_is_near) {
    const char *commands[] = {"run", "score", "leaderboard"};
    ck_assert_uint_eq(tm_nearest_name("scroe", commands, 3), 1);
    ck_assert_uint_eq(tm_nearest_name("leader", commands, 3), 2);
    ck_assert_uint_eq(tm_nearest_name("x", commands, 3), 3);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, every_row_is_complete_and_can_be_found);
    tcase_add_test(tests, intervals_are_kept_to_the_range_that_is_listed);
    tcase_add_test(tests, a_wrong_name_gets_advice);
    tcase_add_test(tests, another_word_gets_no_suggestion);
    tcase_add_test(tests, the_nearest_name_is_near);
}
