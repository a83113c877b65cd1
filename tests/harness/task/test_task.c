#include "base/yaml_text.h"
#include "support/test.h"
#include "task/task.h"

#include <math.h>

static const struct task_options no_options = {
    .settings.min_grade = NAN,
    .num_fewshot = NAN,
    .generation = {.reasoning_tokens = NAN, .temperature = NAN, .top_p = NAN, .seed = NAN},
};

static task *load(const char *text, const struct task_options *options) {
    g_autoptr(GError) error = NULL;
    write_file("sub/t.yaml", text);
    task *loaded = task_load("sub/t.yaml", options, &error);
    ck_assert_msg(loaded, "%s", error->message);
    return loaded;
}

static void assert_refused(const char *text, const char *message) {
    g_autoptr(GError) error = NULL;
    write_file("t.yaml", text);
    ck_assert_ptr_null(task_load("t.yaml", NULL, &error));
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
    {"\ngeneration: {max_tokenz: 3}\n", "t.yaml:2: unknown key 'max_tokenz'"},
    {"generation: {top_p: 1.5}\n", "generation.top_p must be from 0 to 1"},
    {"generation: {n_samples: 0}\n", "generation.n_samples must be from 1"},
    {"generation: {stop: [a, 1]}\n", "each stop must be text"},
    {"prompt: x\nfewshot:\n  data: {pth: a}\n", "t.yaml:3: unknown key 'pth'"},
    {"extract: {patern: a}\n", "did you mean 'pattern'?"},
    {"extract: {match: first}\n", "the pattern is missing"},
    {"extract: {pattern: a, match: frist}\n", "did you mean 'first'?"},
    {"metrics: []\n", "the list of metrics is empty"},
    {"choices: [only]\n", "a list of 2 to 26"},
    {"data: {path: a, ids: [9, 3]}\n", "two numbers"},
    {"data: {path: a, ids: [1, b]}\n", "two numbers"},
    {"data: {path: a, ids: [20]}\n", "`ids` in `data` must be two numbers, [first, last]"},
    {"data: {path: a, ids: [1, 2, 3]}\n", "[first, last]"},
    {"prompt: x\nfewshot: {examples: [a]}\n", "must be a mapping"},
    /* Keys that could have no effect. */
    {"data: {path: a, url: 'http://b'}\n", "`url` has no effect beside `path`"},
    {"data: {path: a, sha256: abc}\n", "`sha256` has no effect without `url`"},
    {"prompt: x\nfewshot: {count: 2}\n", "t.yaml:2: `fewshot` has no examples"},
    {"prompt: x\nfewshot: {same: kind}\n", "`fewshot` has no examples"},
    {"fewshot: {count: 2, data: a}\n", "`fewshot` has no effect without a `prompt`"},
    {"system: Be brief.\n", "`system` has no effect without a `prompt`"},
    {"text: t\nchoices: c\n", "t.yaml:2: `choices` has no effect beside `text`"},
    {"text: t\ngeneration: {temperature: 1}\n", "no effect beside `text`"},
    {"prompt: x\ngeneration: {window: 8}\n", "no effect without `text`"},
    {"min_grade: 0\n", "must be above 0"},
    /* Jinja, wherever a template stands. */
    {"\nprompt: '{{ q | trim }}'\n", "t.yaml:2: {{ q | trim }} is Jinja"},
    {"prompt: x\nsystem: '{% if a %}b{% endif %}'\n", "t.yaml:2: {% if a %} is Jinja"},
    {"chat_prompt: '{{ a + b }}'\n", "is Jinja"},
    {"choices: [a, '{{ f(b) }}']\n", "is Jinja"},
    {"prompt: x\nfewshot: {data: a, answer: '{{ a|upper }}'}\n", "is Jinja"},
    /* Scorers. */
    {"scorers: {}\n", "`scorers` is empty"},
    {"scorers: {a: toxicity}\n", "one key for its kind"},
    {"scorers: {a: {extract: number}}\n", "one key for its kind"},
    {"scorers:\n  a: {judge: x, extrct: number}\n", "t.yaml:2: the scorer 'a' must have one key"},
    {"scorers: {a: {judge: x, extract: 3}}\n", "'extract' must be"},
    {"scorers: {a: {judge: x, extract: {patern: y}}}\n", "unknown key 'patern'"},
    {"scorers: {'a:b': {judge: x}}\n", "cannot name a scorer"},
    {"scorers: {a.b: {judge: x}}\n", "cannot name a scorer"},
    {"scorers: {a@1: {judge: x}}\n", "cannot name a scorer"},
    {"scorers: {'a, b': {judge: x}}\n", "cannot name a scorer"},
    {"scorers: {a/b: {judge: x}}\n", "cannot name a scorer"},
    {"scorers: {group_mean: {judge: x}}\n", "'group_mean' means a mean of groups"},
    {"scorers: {a: {judge: x}, A: {judge: x}}\n", "named 'a' already"},
    {"judge: x\nscorers: {judge: {judge: x}}\n", "t.yaml:2: there is a scorer named 'judge'"},
    {"scorers: {tests: {judge: x}}\ntests: {}\n", "t.yaml:2: there is a scorer named 'tests'"},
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
    g_autoptr(task) loaded = task_load("sub/my.task.json", NULL, NULL);
    ck_assert_str_eq(loaded->name, "my.task");
    ck_assert_str_eq(loaded->folder, "sub");
}
END_TEST

START_TEST(options_replace_keys) {
    static const char text[] =
        "data: items.jsonl\nid: key\nreference: gold\nprompt: x\nchoices: [a, b]\nstem: true\n"
        "positive: 1\nmetrics: [bleu, chrf, bleu]\n"
        "generation: {max_tokens: 9, temperature: 0.5, reasoning_tokens: 7, stop: 'a\\n'}\n";
    g_autoptr(task) plain = load(text, NULL);
    ck_assert_str_eq(plain->data.path, "sub/items.jsonl");
    ck_assert_str_eq(plain->item_fields.paths[TM_REFERENCE], "gold");
    ck_assert_ptr_null(plain->output_fields.paths[FIELD_ID]);
    ck_assert_str_eq(plain->extract.name, "letter");
    ck_assert_str_eq(plain->settings.positive, "1");
    ck_assert_uint_eq(g_strv_length(plain->metrics), 2);
    ck_assert_uint_eq(plain->metrics_place.line, 8);
    ck_assert_str_eq(plain->generation.stops->pdata[0], "a\\n");
    ck_assert(plain->generation.temperature == 0.5 && isnan(plain->generation.top_p));
    ck_assert(plain->generation.reasoning_tokens == 7 && !plain->generation.thinks);

    g_autoptr(GPtrArray) stops = g_ptr_array_new();
    g_ptr_array_add(stops, "b\\n");
    struct task_options options = no_options;
    options.data = "other.csv";
    options.metrics = "ter";
    options.extract = "pattern=(.)";
    options.fields.paths[TM_REFERENCE] = "silver";
    options.fields.paths[TM_CHOICES] = "options";
    options.generation.temperature = 0;
    options.generation.reasoning_tokens = 5;
    options.generation.stops = stops;
    g_autoptr(task) changed = load(text, &options);
    ck_assert_str_eq(changed->data.path, "other.csv");
    ck_assert_str_eq(changed->item_fields.paths[FIELD_ID], "key");
    ck_assert_str_eq(changed->item_fields.paths[TM_REFERENCE], "silver");
    ck_assert_str_eq(changed->choices.field, "options");
    ck_assert_ptr_null(changed->choices.templates);
    ck_assert_str_eq(changed->extract.pattern, "(.)");
    ck_assert_str_eq(changed->metrics[0], "ter");
    ck_assert_ptr_null(changed->metrics_place.path);
    ck_assert_uint_eq(changed->generation.stops->len, 1);
    ck_assert_str_eq(changed->generation.stops->pdata[0], "b\n");
    ck_assert(changed->generation.temperature == 0 && changed->generation.max_tokens == 9);
    ck_assert(changed->settings.stem && changed->generation.thinks);
}
END_TEST

START_TEST(a_stride_goes_with_its_window) {
    struct task_options options = no_options;
    options.generation.window = 16;
    g_autoptr(task) loaded = load("text: t\ngeneration: {window: 64, stride: 32}\n", &options);
    ck_assert_uint_eq(loaded->generation.window, 16);
    ck_assert_uint_eq(loaded->generation.stride, 0);
}
END_TEST

START_TEST(shots_need_examples) {
    struct task_options options = no_options;
    options.num_fewshot = 0;
    task_free(load("prompt: x\n", &options));
    g_autoptr(GError) error = NULL;
    options.num_fewshot = 2;
    ck_assert_ptr_null(task_load("sub/t.yaml", &options, &error));
    assert_contains(error->message, "--num-fewshot has no effect on t");
}
END_TEST

START_TEST(scorers_keep_the_files_order) {
    g_autoptr(task) loaded = load("generation: {stop: a}\nscorers:\n"
                                  "  z: {extract: {pattern: p, match: first}, tests: {}}\n"
                                  "  a: {judge: toxicity}\njudge: faithfulness\n",
                                  NULL);
    const struct scorer_spec *specs = (void *)loaded->scorers->data;
    ck_assert_uint_eq(loaded->scorers->len, 3);
    ck_assert_str_eq(specs[0].kind, "tests");
    ck_assert(specs[0].extract.first && !specs[0].top_level);
    ck_assert_str_eq(specs[1].section.path, "scorers.a.judge");
    ck_assert_uint_eq(section_place(&specs[1].section, "absent.key").line, 4);
    ck_assert_ptr_null(specs[1].extract.name);
    ck_assert(g_str_equal(specs[2].name, "judge") && specs[2].top_level);
    ck_assert(loaded->generation.stops_for_text_only);
}
END_TEST

/* Stored runs hold this shape under `prompt` in run.json. */
START_TEST(the_prompt_is_described_as_stored_runs_have_it) {
    struct task_options options = no_options;
    options.system = "s";
    options.permute = "q";
    options.num_fewshot = 2;
    g_autoptr(task) loaded =
        load("system: t\nprompt: p\nchoices: [1, b]\nfewshot: {count: 5, data: d}\n", &options);
    g_autoptr(json_t) wanted =
        json_pack("{ss ss s[is] si s{ss} ss}", "system", "s", "prompt", "p", "choices", 1, "b",
                  "shots", 2, "fewshot", "data", "d", "permute", "q");
    ck_assert(json_equal(loaded->prompt_description, wanted));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_bad_task_names_its_line_and_cause, 0, G_N_ELEMENTS(bad_tasks));
    tcase_add_test(tests, nesting_and_aliases_are_bounded);
    tcase_add_test(tests, scalars_are_typed_as_in_json);
    tcase_add_test(tests, a_task_is_named_after_its_file);
    tcase_add_test(tests, options_replace_keys);
    tcase_add_test(tests, a_stride_goes_with_its_window);
    tcase_add_test(tests, shots_need_examples);
    tcase_add_test(tests, scorers_keep_the_files_order);
    tcase_add_test(tests, the_prompt_is_described_as_stored_runs_have_it);
}
