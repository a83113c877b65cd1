/* Real data, against the values that scikit-learn and trec_eval give for it. */
#include "support/evaluation.h"

static json_t *read_table(const char *name, const char *separator, const char *const *roles) {
    g_auto(GStrv) lines = reference_lines(name);
    json_t *input = json_object();
    for (char **line = lines + 1; *line; line++) {
        g_auto(GStrv) cells = g_strsplit(*line, separator, -1);
        for (size_t i = 0; cells[i]; i++)
            add_cell(input, roles[i], json_string(cells[i]));
    }
    return input;
}

static json_t *expected_for(const char *set) {
    g_autofree char *path = reference_data("expected.json");
    g_autoptr(json_t) all = json_load_file(path, 0, NULL);
    return json_incref(json_object_get(all, set));
}

static void assert_expected(const evaluation *run, const json_t *expected, size_t count) {
    for (size_t i = 0; i < count; i++)
        ck_assert_double_eq_tol(run->result->scores[i].value, number_at(expected, run->names[i]),
                                1e-9);
}

START_TEST(compas) {
    need_reference_data();
    g_autoptr(json_t) expected = expected_for("compas");
    g_autoptr(evaluation) run =
        evaluate_json("accuracy precision recall f1 roc_auc pr_auc kappa mcc fpr equalized_odds",
                      read_table("compas/compas.csv", ",",
                                 (const char *[]){"group", "score", "prediction", "reference"}));
    assert_expected(run, expected, run->count - 2);
    const char *race;
    json_t *rate;
    ck_assert_uint_eq(json_object_size(json_object_get(expected, "fpr by race")), 6);
    json_object_foreach (json_object_get(expected, "fpr by race"), race, rate) {
        g_autofree char *in_group = g_strdup_printf("groups/%s/metrics/fpr/value", race);
        g_autofree char *in_rates = g_strdup_printf("equalized_odds/rates/%s/fpr", race);
        ck_assert_double_eq_tol(result_number(run, in_group), json_real_value(rate), 1e-9);
        ck_assert_double_eq_tol(result_number(run, in_rates), json_real_value(rate), 1e-9);
    }
}
END_TEST

START_TEST(snli) {
    need_reference_data();
    g_autoptr(json_t) expected = expected_for("snli");
    g_autoptr(evaluation) run = evaluate_json(
        "accuracy f1_micro f1_macro f1_weighted kappa",
        read_table("snli/roberta.tsv", "\t", (const char *[]){"reference", "prediction"}));
    assert_expected(run, expected, run->count);
    ck_assert_double_eq(result_number(run, "f1_micro/classes/-/support"), 176);
}
END_TEST

START_TEST(wikitext2) {
    need_reference_data();
    g_auto(GStrv) lines = reference_lines("wikitext2/logprobs.jsonl.gz");
    json_t *input = json_object();
    for (char **line = lines; *line; line++) {
        g_autoptr(json_t) row = json_loads(*line, 0, NULL);
        add_cell(input, "text", json_incref(json_object_get(row, "text")));
        add_cell(input, "logprobs", json_incref(json_object_get(row, "logprobs")));
    }
    g_autoptr(json_t) expected = expected_for("wikitext2");
    g_autoptr(evaluation) run = evaluate_json("perplexity bits_per_byte", input);
    assert_expected(run, expected, run->count);
}
END_TEST

enum { FIRST_QUERY = 301, QUERIES = 3 };

/* For each query, a map from the third field of its lines to the number in another. */
static json_t *read_trec(const char *name, size_t number_field) {
    g_auto(GStrv) lines = reference_lines(name);
    g_autoptr(GRegex) spaces = g_regex_new("\\s+", 0, 0, NULL);
    json_t *queries = json_pack("[{}{}{}]");
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_regex_split(spaces, *line, 0);
        json_object_set_new(json_array_get(queries, strtoul(fields[0], NULL, 10) - FIRST_QUERY),
                            fields[2], json_real(g_ascii_strtod(fields[number_field], NULL)));
    }
    return queries;
}

static double printed_value(char **lines, const char *measure, size_t query) {
    g_autofree char *start = g_strdup_printf("%-22s\t%zu\t", measure, FIRST_QUERY + query);
    while (*lines && !g_str_has_prefix(*lines, start))
        lines++;
    ck_assert_msg(*lines, "trec_eval did not print %s", start);
    return g_ascii_strtod(*lines + strlen(start), NULL);
}

START_TEST(trec_eval_for_each_query) {
    need_reference_data();
    const char *measures[] = {"map",         "recip_rank",   "Rprec",      "P_5",
                              "P_1000",      "recall_100",   "map_cut_20", "ndcg",
                              "ndcg_cut_10", "ndcg_cut_500", "success_5"};
    g_autoptr(evaluation) run = evaluate_json(
        "map mrr r_precision precision@5 precision@1000 recall@100 map@20 ndcg ndcg@10 ndcg@500 "
        "accuracy@5",
        json_pack("{so so si sb}", "retrieved", read_trec("trec/results.test", 4), "relevant",
                  read_trec(_i ? "trec/qrels.rel_level" : "trec/qrels.test", 3), "min_grade",
                  1 + _i, "keep_stats", true));
    g_auto(GStrv) printed = reference_lines(_i ? "trec/out.test.aql" : "trec/out.test.aq");
    const tm_table *scores = tm_evaluator_item_scores(run->evaluator);
    for (size_t i = 0; i < G_N_ELEMENTS(measures); i++)
        for (size_t query = 0; query < QUERIES; query++)
            ck_assert_double_eq_tol(scores->columns[i].numbers[query],
                                    printed_value(printed, measures[i], query), 0.000051);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, compas);
    tcase_add_test(tests, snli);
    tcase_add_test(tests, wikitext2);
    tcase_add_loop_test(tests, trec_eval_for_each_query, 0, 2);
}
