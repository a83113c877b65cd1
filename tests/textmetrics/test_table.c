#include "metric.h"
#include "support/evaluation.h"
#include "table.h"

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

START_TEST(a_wrong_name_gets_advice) {
    const char *cases[][2] = {{"acuracy", "did you mean 'accuracy'"},
                              {"F1-macro", "did you mean 'f1_macro'"},
                              {"pass10", "did you mean 'pass@10'"},
                              {"ndgc@05", "did you mean 'ndcg@5'"},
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

START_TEST(the_nearest_name_is_near) {
    const char *commands[] = {"run", "score", "leaderboard"};
    ck_assert_uint_eq(tm_nearest_name("scroe", commands, 3), 1);
    ck_assert_uint_eq(tm_nearest_name("leader", commands, 3), 2);
    ck_assert_uint_eq(tm_nearest_name("x", commands, 3), 3);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, every_row_is_complete_and_can_be_found);
    tcase_add_test(tests, a_wrong_name_gets_advice);
    tcase_add_test(tests, the_nearest_name_is_near);
}
