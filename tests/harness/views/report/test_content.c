#include "support/quiz.h"

/* New: the data in the report of the results folder. */
static json_t *report_data(void) {
    static const char opening[] = "id=\"data\">";
    assert_succeeds("assay report");
    g_autofree char *page = read_file("results/report.html");
    const char *start = strstr(page, opening) + strlen(opening);
    json_t *data = json_loadb(start, strcspn(start, "<"), 0, NULL);
    ck_assert_msg(data, "the data holds a '<'");
    return data;
}

START_TEST(counts_where_the_losses_came_from) {
    write_quiz("quiz", 6);
    store_quiz("quiz", "</script>", "110te-", "--on-error wrong -m exact_match");
    g_autoptr(json_t) data = report_data();
    assert_json(json_at(data, "boards.0.entries.0.outcomes"),
                "{'passed': 2, 'wrong': 1, 'truncated': 1, 'empty': 1, 'missing': 1}");
    ck_assert_uint_eq(json_array_size(json_at(data, "boards.0.items")), 6);
}
END_TEST

START_TEST(keeps_the_commonest_classes_and_largest_groups) {
    g_autoptr(GString) rows = g_string_new("label,prediction,topic\n");
    for (int i = 0; i < 105; i++)
        g_string_append_printf(rows, "c%d,c%d,g%d\n", MIN(i, 99), MIN(i, 99), MIN(i, 99));
    write_file("rows.csv", rows->str);
    assert_succeeds("assay run classification --data rows.csv --outputs rows.csv -m f1_macro "
                    "--group-field topic");
    g_autoptr(json_t) data = report_data();
    const json_t *entry = json_at(data, "boards.0.entries.0");
    ck_assert_uint_eq(json_array_size(json_at(entry, "confusion.labels")), 24);
    assert_json(json_at(entry, "confusion.labels.-1"), "'c99'");
    assert_json(json_at(entry, "confusion.counts.-1.-1"), "6");
    ck_assert_uint_eq(json_array_size(json_at(entry, "groups")), 60);
    ck_assert(json_list_find(json_at(entry, "groups"), "name", "g99"));
    assert_json(json_at(entry, "group_count"), "100");
}
END_TEST

START_TEST(a_selection_holds_the_items_where_models_differ) {
    g_autofree char *marks = g_strnfill(3000, '1');
    write_quiz("quiz", 3000);
    store_quiz("quiz", "a", marks, "");
    marks[2999] = '0';
    store_quiz("quiz", "b", marks, "");
    g_autoptr(json_t) data = report_data();
    ck_assert_uint_eq(json_array_size(json_at(data, "boards.0.items")), 2000);
    assert_json(json_at(data, "boards.0.items.-1.id"), "'q2999'");
    assert_json(json_at(data, "boards.0.items.-1.outputs.1.samples.0.output"), "'no'");
}
END_TEST

/* The choice is made a few thousand items at a time, and late ones must still displace others. */
START_TEST(a_selection_from_many_items_holds_the_last_that_differ) {
    enum { ITEMS = 9000, DIFFERING = 600 };
    g_autofree char *marks = g_strnfill(ITEMS, '1');
    write_quiz("quiz", ITEMS);
    store_quiz("quiz", "a", marks, "");
    memset(marks + ITEMS - DIFFERING, '0', DIFFERING);
    store_quiz("quiz", "b", marks, "");
    g_autoptr(json_t) data = report_data();
    assert_json(json_at(data, "boards.0.items.-600.id"), "'q8400'");
}
END_TEST

START_TEST(a_run_whose_samples_are_lost_is_named_and_still_ranked) {
    assert_fails("mkdir results; assay report", 2, "no complete run");
    write_quiz("quiz", 2);
    store_quiz("quiz", "a", "11", "");
    store_quiz("quiz", "b", "10", "");
    assert_fails("sed -i 2d results/quiz/a-*/samples.jsonl; assay report", 0, "samples.jsonl:2");
    g_autoptr(json_t) data = report_data();
    assert_json(json_at(data, "boards.0.entries.0.model"), "'a'");
    assert_json(json_at(data, "boards.0.items.1.outputs.0"), "null");
    assert_json(json_at(data, "boards.0.items.1.outputs.1.score"), "0.0");
}
END_TEST

START_TEST(a_sample_has_its_own_prompt_only_where_that_differs) {
    write_quiz("quiz", 1);
    write_quiz_example("quiz", 100);
    ask_quiz("quiz", "a", "a", "");
    ask_quiz("quiz", "b", "b", "--api completions");
    g_autoptr(json_t) data = report_data();
    const json_t *item = json_at(data, "boards.0.items.0");
    assert_json(json_at(item, "prompt.1"), "{'role': 'assistant', 'content': 'yes'}");
    ck_assert(!json_at(item, "outputs.0.samples.0.prompt"));
    assert_contains(json_text_at(item, "outputs.1.samples.0.prompt"), "Is 100 a number?");
}
END_TEST

/* The first run is from before the task was private. */
START_TEST(a_private_tasks_texts_stay_out_unless_asked_for) {
    write_file("items.csv", "question,answer\nsecret-question,secret-reference\nb,c\n");
    write_json("outputs.jsonl",
               "{'output': '<think>secret-thought</think>secret-output'}\n{'output': 'c'}\n");
    write_file("task.yaml", "data: items.csv\nprompt: '{{question}}'\nmetrics: [f1_macro]\n");
    assert_succeeds("assay run task.yaml --outputs outputs.jsonl --name before && "
                    "echo 'private: true' >>task.yaml && "
                    "assay run task.yaml --outputs outputs.jsonl --name after --shard 0/2 && "
                    "assay run task.yaml --outputs outputs.jsonl --name after --shard 1/2 && "
                    "assay merge results/task/after-* && rm task.yaml");
    g_autoptr(json_t) data = report_data();
    assert_json(json_at(data, "boards.0.withheld"), "true");
    ck_assert_uint_eq(json_array_size(json_at(data, "boards.0.entries")), 2);
    assert_succeeds("! grep -q secret- results/report.html");
    assert_succeeds(
        "assay report --include-private && grep -q secret-question results/report.html");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_private_tasks_texts_stay_out_unless_asked_for);
    tcase_add_test(tests, counts_where_the_losses_came_from);
    tcase_add_test(tests, keeps_the_commonest_classes_and_largest_groups);
    tcase_add_test(tests, a_selection_holds_the_items_where_models_differ);
    tcase_add_test(tests, a_selection_from_many_items_holds_the_last_that_differ);
    tcase_add_test(tests, a_run_whose_samples_are_lost_is_named_and_still_ranked);
    tcase_add_test(tests, a_sample_has_its_own_prompt_only_where_that_differs);
}
