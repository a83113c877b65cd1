#include "support/test.h"
#include "task/task.h"
#include "task/template.h"
#include "base/yaml_text.h"

static void assert_refused(const char *text, const char *message) {
    g_autoptr(GError) error = NULL;
    write_file("t.yaml", text);
    ck_assert_ptr_null(task_load("t.yaml", &error));
    assert_contains(error->message, message);
    ck_assert_int_eq(error_status(error), STATUS_BAD_INPUT);
}

static const char *const bad_tasks[][2] = {
    {"name: a\nmetrcs: [bleu]\n", "t.yaml:2: unknown key 'metrcs'; did you mean 'metrics'?"},
    {"data:\n  path: a\n  colums: []\n", "t.yaml:3: unknown key 'colums'"},
    {"name: a\n\nstem: maybe\n", "t.yaml:3: 'stem' must be true or false"},
    {"fewshot: {count: -1}\n", "'count' must be a whole number"},
    {"name: a\nname: b\n", "t.yaml:2: the key 'name' appears twice"},
    {"prompt: {{text}}\n", "put quotes around"},
    {"prompt: *bold\n", "no anchor"},
    {"name: [a\n", "not valid YAML"},
    {"name: \xFF\n", "not valid YAML"},
    {"", "the file is empty"},
    {"- a\n", "a task is a mapping"},
    {"name: a\n---\nname: b\n", "a second document"},
};

START_TEST(a_bad_task_names_its_line_and_cause) {
    assert_refused(bad_tasks[_i][0], bad_tasks[_i][1]);
}
END_TEST

START_TEST(nesting_and_aliases_are_bounded) {
    g_autofree char *deep = g_strnfill(1000, '[');
    assert_refused(deep, "nested more than 64");
    g_autoptr(GString) laughs = g_string_new("a0: &a0 [x, x, x, x]\n");
    for (int i = 1; i < 30; i++)
        g_string_append_printf(laughs, "a%d: &a%d [*a%d, *a%d, *a%d]\n", i, i, i - 1, i - 1, i - 1);
    assert_refused(laughs->str, "aliases expanded");
}
END_TEST

START_TEST(scalars_are_typed_as_in_json) {
    static const char text[] = "\xEF\xBB\xBF- &n 1\r\n- 0.5\r\n- .5\r\n- True\r\n- ~\r\n- no\r\n- "
                               "007\r\n- '2'\r\n- *n\r\n";
    g_autoptr(json_t) parsed = yaml_parse("t", text, strlen(text), NULL, NULL);
    g_autoptr(json_t) wanted = json_loads("[1,0.5,0.5,true,null,\"no\",\"007\",\"2\",1]", 0, NULL);
    ck_assert(json_equal(parsed, wanted));
}
END_TEST

START_TEST(a_task_is_named_after_its_file) {
    write_file("sub/my.task.json", "{\"metrics\": \"bleu\"}");
    g_autoptr(task) loaded = task_load("sub/my.task.json", NULL);
    ck_assert_str_eq(loaded->name, "my.task");
    ck_assert_str_eq(loaded->folder, "sub");
}
END_TEST

START_TEST(templates_substitute_fields_and_nothing_else) {
    g_autoptr(json_t) record = json_loads("{\"Title\":\"{{x}}\",\"a\":{\"b\":[1,\"c\"]}}", 0, NULL);
    g_autoptr(json_t) extra = json_pack("{ss}", "code", "f()");
    g_autofree char *text =
        template_render("{{ title }}|{{a.b}}|{{{code}}}|{{1,2},{3}}|{{", record, extra, NULL);
    ck_assert_str_eq(text, "{{x}}|1\nc|{f()}|{{1,2},{3}}|{{");
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(template_render("{{Titel}}", record, NULL, &error));
    assert_contains(error->message, "did you mean 'Title'");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_bad_task_names_its_line_and_cause, 0, G_N_ELEMENTS(bad_tasks));
    tcase_add_test(tests, nesting_and_aliases_are_bounded);
    tcase_add_test(tests, scalars_are_typed_as_in_json);
    tcase_add_test(tests, a_task_is_named_after_its_file);
    tcase_add_test(tests, templates_substitute_fields_and_nothing_else);
}
