#include "base/bounds.h"
#include "support/evaluation.h"

#include <math.h>

START_TEST(threads_and_batches_change_no_bit) {
    size_t items = _i == 5 ? 600 : 12000;
    g_autoptr(evaluation) run =
        evaluation_prepare(random_metrics[_i], random_input(_i, items, 1 + _i % 2, 1));
    run->settings.jobs = 1;
    ck_assert_msg(evaluation_run(run), "%s", run->error.message);
    g_autofree char *alone = result_text(run->result);
    run->settings.jobs = 5;
    g_autofree char *threaded = result_text(evaluation_run(run));
    ck_assert(strcmp(alone, threaded) == 0);

    tm_evaluator *evaluator =
        tm_evaluator_new((const char *const *)run->names, run->count, &run->settings, NULL);
    tm_batch part = run->batch;
    for (size_t done = 0, size = 0; done < items; done += part.items, size += 7) {
        part.samples = run->batch.samples + done;
        part.items = MIN(size, items - done);
        ck_assert(tm_evaluator_add(evaluator, &part, NULL));
    }
    g_autofree char *in_parts = result_text(tm_evaluator_finish(evaluator, NULL));
    ck_assert(strcmp(alone, in_parts) == 0);
    tm_evaluator_free(evaluator);
}
END_TEST

static json_t *rows_of_group(json_t *input, int group) {
    json_t *kept = json_object();
    json_t *groups = json_object_get(input, "group");
    size_t item, row = 0;
    json_t *samples, *cells;
    const char *role;
    json_array_foreach (json_object_get(input, "samples"), item, samples) {
        size_t count = (size_t)json_integer_value(samples);
        bool wanted = json_integer_value(json_array_get(groups, row)) == group;
        json_object_foreach (input, role, cells)
            for (size_t i = 0; wanted && strcmp(role, "samples") != 0 && i < count; i++)
                add_cell(kept, role, json_incref(json_array_get(cells, row + i)));
        if (wanted)
            add_cell(kept, "samples", json_incref(samples));
        row += count;
    }
    return kept;
}

START_TEST(a_group_scores_as_its_items_alone) {
    size_t kind = _i % RANDOM_KINDS;
    g_autoptr(evaluation) all =
        evaluate_json(random_metrics[kind], random_input(kind, 300, 1 + _i / RANDOM_KINDS, 2));
    json_t *input = rows_of_group(all->input, 1);
    json_object_set_new(input, "keep_stats", json_true()); /* which also turns tallying off */
    g_autoptr(evaluation) alone = evaluate_json(random_metrics[kind], input);
    ck_assert_double_eq(result_number(all, "groups/1/n"), (double)alone->result->items);
    for (size_t i = 0; i < 2 * all->count; i++) {
        const tm_score *score = &alone->result->scores[i / 2];
        g_autofree char *path =
            g_strdup_printf("groups/1/metrics/%s/%s", score->name, i % 2 ? "stderr" : "value");
        double expected = i % 2 ? score->standard_error : score->value;
        double found = result_number(all, path);
        ck_assert_msg(isnan(expected) ? isnan(found) : fabs(found - expected) < 1e-12, "%s", path);
    }
}
END_TEST

START_TEST(groups_match_as_labels_and_come_in_order) {
    g_autoptr(evaluation) run =
        evaluate("pass@1", "{'verdict': [1, 0, 1, 1, 0], 'group': ['B ', '10', 'b', '9.0', 'a']}");
    const char *names[] = {"9", "10", "a", "B"};
    const tm_node *group = run->result->groups->first;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++, group = group->next)
        ck_assert_str_eq(group->key, names[i]);
    ck_assert_ptr_null(group);
    ck_assert_double_eq(result_number(run, "groups/B/n"), 2);
}
END_TEST

START_TEST(only_a_few_groups_get_details) {
    json_t *input = json_object();
    for (int group = 0; group < 200 + _i; group++) {
        add_cell(input, "prediction", json_integer(1));
        add_cell(input, "reference", json_integer(1));
        add_cell(input, "group", json_integer(group));
    }
    g_autoptr(evaluation) run = evaluate_json("f1", input);
    ck_assert_ptr_nonnull(result_node(run->result, "f1/confusion"));
    ck_assert_double_eq(result_number(run, "groups/7/metrics/f1/value"), 1);
    ck_assert_int_eq(!result_node(run->result, "groups/7/metrics/f1/confusion"), _i);
}
END_TEST

START_TEST(signatures_name_the_settings) {
    g_autoptr(evaluation) run = evaluate(
        "f1", "{'prediction': ['a'], 'reference': ['a'], 'positive': ' A', 'context': 'x:1'}");
    ck_assert_str_eq(run->result->scores[0].signature, "metric:f1|compat:no|positive:a|x:1");
    run->settings.origins[TM_PREDICTION] = "extract:letter";
    run->settings.origins[TM_SCORE] = "judge:unread";
    ck_assert_str_eq(evaluation_run(run)->scores[0].signature,
                     "metric:f1|compat:no|positive:a|x:1|extract:letter");
}
END_TEST

START_TEST(no_items_give_no_value) {
    assert_values("accuracy f1_macro roc_auc",
                  "{'prediction': [], 'reference': [], 'keep_stats': true}", NAN, NAN, NAN);
}
END_TEST

START_TEST(mistakes_in_the_request_are_named) {
    g_autoptr(evaluation) run = evaluation_prepare("mae", parse_quoted("{'prediction': [1]}"));
    ck_assert(!evaluation_run(run) && run->error.status == TM_ERROR_ROLE &&
              run->error.role == TM_REFERENCE);
    run->settings.roles |= TM_ROLE(TM_REFERENCE);
    ck_assert(!evaluation_run(run) && run->error.status == TM_ERROR_ROLE);
    ck_assert(!tm_evaluator_finish(run->evaluator, &run->error));
    assert_refused("pass@1 pass@1", "{'verdict': [1]}", TM_NO_ROW, "twice");
    assert_refused("pass@1", "{'verdict': [1], 'samples': [1, 0]}", TM_NO_ROW, "no samples");
    assert_refused("map", "{'relevance': [1], 'min_grade': -1}", TM_NO_ROW, "above 0");
    assert_refused("accuracy", "{'prediction': ['a'], 'reference': [[]]}", 0, "empty");
}
END_TEST

START_TEST(the_earliest_bad_row_is_reported) {
    g_autoptr(evaluation) run = evaluation_prepare("f1_macro", random_input(0, 30000, 1, 1));
    tm_text *texts = (tm_text *)run->batch.columns[TM_PREDICTION].texts;
    texts[17001] = texts[29000] = (tm_text){"caf\xe9", 4};
    run->settings.jobs = 4;
    ck_assert(!evaluation_run(run));
    assert_contains(run->error.message, "not valid UTF-8");
    ck_assert(run->error.role == TM_PREDICTION && run->error.row == 17001);
}
END_TEST

static const char *const label_metrics[] = {"accuracy", "f1_macro"};

START_TEST(only_accuracy_takes_any_number_of_labels) {
    enum { ITEMS = TM_MAX_CLASSES + 1 };
    g_autofree int64_t *ids = g_new(int64_t, ITEMS);
    for (size_t i = 0; i < ITEMS; i++)
        ids[i] = (int64_t)i - 5;
    g_autoptr(evaluation) run =
        evaluation_prepare(label_metrics[_i], parse_quoted("{'prediction': [], 'reference': []}"));
    run->batch = (tm_batch){ITEMS, .columns = {{.integers = ids}, {.integers = ids}}};
    if (_i == 0)
        ck_assert_double_eq(evaluation_run(run)->scores[0].value, 1);
    else
        ck_assert(!evaluation_run(run) && strstr(run->error.message, "more than 100000 classes"));
}
END_TEST

START_TEST(integers_keep_every_digit) {
    g_autoptr(evaluation) run = evaluation_prepare(
        "accuracy",
        parse_quoted(
            "{'prediction': [], 'reference': ['-3', '9007199254740993', '9007199254740993']}"));
    run->batch.columns[TM_PREDICTION] =
        (tm_column){.integers = (int64_t[]){-3, 9007199254740993, 9007199254740992}};
    ck_assert_double_eq(evaluation_run(run)->scores[0].value, 2 / 3.0);
}
END_TEST

START_TEST(items_have_scores_and_a_distribution) {
    g_autoptr(evaluation) run =
        evaluate("rouge1 f1_macro", "{'prediction': ['a b c', 'x', 'a', 'b'], 'reference': ['a', "
                                    "'y', 'a', 'b'], 'samples': [1, 1, 2], 'keep_stats': true}");
    const tm_table *scores = tm_evaluator_item_scores(run->evaluator);
    ck_assert(scores->rows == 3 && scores->count == 3);
    ck_assert_str_eq(scores->names[1], "rouge1_precision");
    ck_assert_double_eq(scores->columns[1].numbers[0], 1 / 3.0);
    ck_assert_double_eq(result_number(run, "rouge1/distribution/edges/10"), 0.5);
    ck_assert_double_eq(result_number(run, "rouge1/distribution/counts/9"), 1);
    ck_assert_double_eq(result_number(run, "rouge1/distribution/ecdf/9"), 2 / 3.0);
    ck_assert_double_eq(result_number(run, "rouge1/distribution/ecdf/19"), 1);
}
END_TEST

START_TEST(scoring_one_item_adds_nothing) {
    g_autoptr(evaluation) good =
        evaluation_prepare("mae", parse_quoted("{'prediction': [1], 'reference': [4]}"));
    g_autoptr(evaluation) bad =
        evaluation_prepare("mae", parse_quoted("{'prediction': ['x'], 'reference': [4]}"));
    tm_evaluator *evaluator = tm_evaluator_new((const char *[]){"mae"}, 1, &good->settings, NULL);
    ck_assert_ptr_null(tm_evaluator_score_item(evaluator, &bad->batch, &bad->error));
    assert_contains(bad->error.message, "not a number");
    ck_assert_double_eq(
        tm_evaluator_score_item(evaluator, &good->batch, NULL)->columns[0].numbers[0], 3);
    ck_assert_uint_eq(tm_evaluator_finish(evaluator, NULL)->items, 0);
    tm_evaluator_free(evaluator);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, threads_and_batches_change_no_bit, 0, RANDOM_KINDS);
    tcase_add_loop_test(tests, a_group_scores_as_its_items_alone, 0, 2 * RANDOM_KINDS);
    tcase_add_loop_test(tests, only_a_few_groups_get_details, 0, 2);
    tcase_add_loop_test(tests, only_accuracy_takes_any_number_of_labels, 0,
                        G_N_ELEMENTS(label_metrics));
    tcase_add_test(tests, groups_match_as_labels_and_come_in_order);
    tcase_add_test(tests, signatures_name_the_settings);
    tcase_add_test(tests, no_items_give_no_value);
    tcase_add_test(tests, mistakes_in_the_request_are_named);
    tcase_add_test(tests, the_earliest_bad_row_is_reported);
    tcase_add_test(tests, integers_keep_every_digit);
    tcase_add_test(tests, items_have_scores_and_a_distribution);
    tcase_add_test(tests, scoring_one_item_adds_nothing);
}
