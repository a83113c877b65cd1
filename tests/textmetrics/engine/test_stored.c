/* Stored statistics: restoring them, and comparing two sets. */
#include "support/evaluation.h"

#include <math.h>

enum { MOST_METRICS = 16, MOST_COLUMNS = 40 };

static evaluation *evaluate_keeping(const char *metrics, json_t *input) {
    json_object_set_new(input, "keep_stats", json_true());
    return evaluate_json(metrics, input);
}

static tm_evaluator *new_like(const evaluation *run) {
    return tm_evaluator_new((const char *const *)run->names, run->count, &run->settings, NULL);
}

static tm_table view_of(const tm_table *table, size_t first, size_t rows, tm_column *columns) {
    for (size_t i = 0; i < table->count; i++) {
        tm_column *column = memcpy(&columns[i], &table->columns[i], sizeof *column);
        if (column->offsets)
            column->offsets += first;
        else if (column->texts)
            column->texts += first;
        else
            column->numbers += first;
    }
    return (tm_table){rows, table->count, table->names, columns};
}

START_TEST(restored_statistics_give_every_bit_again) {
    size_t kind = _i % RANDOM_KINDS;
    g_autoptr(evaluation) run =
        evaluate_keeping(random_metrics[kind], random_input(kind, 210, 1 + _i / RANDOM_KINDS, 3));
    tm_evaluator *restored = new_like(run);
    for (size_t first = 0, rows = 1; first < run->batch.items; first += rows++) {
        tm_column columns[MOST_METRICS][MOST_COLUMNS];
        tm_table tables[MOST_METRICS];
        double groups[20];
        for (size_t i = 0; i < run->count; i++)
            tables[i] = view_of(tm_evaluator_stats(run->evaluator, i), first, rows, columns[i]);
        for (size_t i = 0; i < rows; i++)
            groups[i] = run->batch.columns[TM_GROUP].numbers[run->batch.samples[first + i]];
        ck_assert_msg(
            tm_evaluator_add_stats(restored, tables, &(tm_column){.numbers = groups}, &run->error),
            "%s", run->error.message);
    }
    g_autofree char *before = result_text(run->result);
    g_autofree char *after = result_text(tm_evaluator_finish(restored, NULL));
    ck_assert(strcmp(before, after) == 0);
    tm_evaluator_free(restored);
}
END_TEST

START_TEST(a_chosen_tokenizer_is_restored_and_merged) {
    g_autoptr(evaluation) chinese = evaluate_keeping(
        "bleu", parse_quoted("{'prediction': ['今天天气很好'], 'reference': ['今天天气很好']}"));
    g_autoptr(evaluation) english = evaluate_keeping(
        "bleu", parse_quoted("{'prediction': ['a fine day'], 'reference': ['a fine day']}"));
    tm_evaluator *restored = new_like(chinese);
    ck_assert(
        tm_evaluator_add_stats(restored, tm_evaluator_stats(chinese->evaluator, 0), NULL, NULL));
    assert_contains(tm_evaluator_finish(restored, NULL)->scores[0].signature, "zh");
    tm_evaluator_free(restored);
    restored = new_like(chinese);
    for (int i = 0; i < 2; i++)
        ck_assert(tm_evaluator_add_stats(
            restored, tm_evaluator_stats((i ? english : chinese)->evaluator, 0), NULL, NULL));
    assert_contains(tm_evaluator_finish(restored, NULL)->scores[0].signature, "tok:by-row");
    tm_evaluator_free(restored);

    tm_error error;
    tm_settings compat = {.roles = TM_ROLE(TM_PREDICTION) | TM_ROLE(TM_REFERENCE), .compat = true};
    restored = tm_evaluator_new((const char *[]){"bleu"}, 1, &compat, NULL);
    ck_assert(
        tm_evaluator_add_stats(restored, tm_evaluator_stats(chinese->evaluator, 0), NULL, NULL));
    ck_assert(
        !tm_evaluator_add_stats(restored, tm_evaluator_stats(english->evaluator, 0), NULL, &error));
    assert_contains(error.message, "unlike settings");
    ck_assert(!tm_compare(chinese->evaluator, english->evaluator, 0, &(tm_comparison){0}, &error));
    tm_evaluator_free(restored);
}
END_TEST

static const char *const damaged_metrics[] = {"mae", "roc_auc", "f1_macro"};

START_TEST(damaged_tables_are_refused) {
    g_autoptr(evaluation) run = evaluate_keeping(
        damaged_metrics[_i], parse_quoted("{'prediction': [1, 0], 'reference': [1, 0]}"));
    const tm_table *sound = tm_evaluator_stats(run->evaluator, 0);
    const tm_column damaged[] = {{0},
                                 {.numbers = (double[]){1, NAN}},
                                 {.numbers = (double[]){1, 1}, .offsets = (size_t[]){0, 0, 2}},
                                 {.numbers = (double[]){1, 1}, .offsets = (size_t[]){2, 1, 0}}};
    for (size_t i = 0; i <= G_N_ELEMENTS(damaged) * sound->count; i++) {
        tm_column columns[MOST_COLUMNS];
        tm_table table = view_of(sound, 0, 2, columns);
        if (i == 0)
            table.count--;
        else
            columns[(i - 1) / G_N_ELEMENTS(damaged)] = damaged[i % G_N_ELEMENTS(damaged)];
        tm_evaluator *restored = new_like(run);
        ck_assert(!tm_evaluator_add_stats(restored, &table, NULL, &run->error));
        assert_contains(run->error.message, "damaged");
        tm_evaluator_free(restored);
    }
}
END_TEST

static tm_comparison compare(const char *metric, const char *base, const char *candidate) {
    g_autoptr(evaluation) a = evaluate_keeping(metric, parse_quoted(base));
    g_autoptr(evaluation) b = evaluate_keeping(metric, parse_quoted(candidate));
    tm_comparison comparison;
    ck_assert(tm_compare(a->evaluator, b->evaluator, 0, &comparison, NULL));
    return comparison;
}

#define ONES "'reference': [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]"

static const char *const binary_metrics[] = {"accuracy", "success_rate", "f1_micro"};

/* Eight gains and one loss: p is twice (1 + 9) / 512. */
START_TEST(scores_of_0_or_1_get_mcnemars_test) {
    tm_comparison found = compare(binary_metrics[_i],
                                  "{'prediction': [0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 0], " ONES "}",
                                  "{'prediction': [1, 1, 1, 1, 1, 1, 1, 1, 0, 1, 1, 0], " ONES "}");
    ck_assert_str_eq(found.test, "mcnemar");
    ck_assert_double_eq_tol(found.difference, 7 / 12.0, 1e-15);
    ck_assert_double_eq_tol(found.p, 20 / 512.0, 1e-14);
    ck_assert(0 < found.low && found.low < found.difference && found.difference < found.high);
}
END_TEST

/* Student's sleep data, with the figures that R's t.test prints. */
START_TEST(other_scores_get_a_paired_t_test) {
    tm_comparison found =
        compare("judge_score", "{'score': [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0, 2]}",
                "{'score': [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4]}");
    ck_assert_str_eq(found.test, "t");
    ck_assert_double_eq_tol(found.p, 0.002833, 1e-6);
    ck_assert_double_eq_tol(found.low, 0.7001142, 1e-7);
    ck_assert_double_eq_tol(found.high, 2.4598858, 1e-7);
    ck_assert_double_gt(found.detectable, found.high - found.difference);
}
END_TEST

START_TEST(comparisons_at_the_edges) {
    ck_assert_double_eq(compare("judge_score", "{'score': [2, 3]}", "{'score': [2, 3]}").p, 1);
    assert_contains(compare("judge_score", "{'score': [2]}", "{'score': [3]}").reason, "two items");
    const char *pairs = "{'prediction': [1, 2], 'reference': [1, 1]}";
    assert_contains(compare("emd", pairs, pairs).reason, "no standard error");
    assert_contains(compare("r2", pairs, pairs).reason, "do not vary");
    g_autoptr(evaluation) two = evaluate("pass@1", "{'verdict': [1, 0], 'keep_stats': true}");
    g_autoptr(evaluation) one = evaluate("pass@1", "{'verdict': [1], 'keep_stats': true}");
    g_autoptr(evaluation) unkept = evaluate("pass@1", "{'verdict': [1, 0]}");
    ck_assert(!tm_compare(two->evaluator, one->evaluator, 0, &(tm_comparison){0}, NULL));
    ck_assert(!tm_compare(two->evaluator, unkept->evaluator, 0, &(tm_comparison){0}, NULL));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, restored_statistics_give_every_bit_again, 0, 2 * RANDOM_KINDS);
    tcase_add_loop_test(tests, damaged_tables_are_refused, 0, G_N_ELEMENTS(damaged_metrics));
    tcase_add_loop_test(tests, scores_of_0_or_1_get_mcnemars_test, 0, G_N_ELEMENTS(binary_metrics));
    tcase_add_test(tests, a_chosen_tokenizer_is_restored_and_merged);
    tcase_add_test(tests, other_scores_get_a_paired_t_test);
    tcase_add_test(tests, comparisons_at_the_edges);
}
