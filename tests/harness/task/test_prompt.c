#include "support/test.h"
#include "task/choices.h"
#include "task/prompt.h"

#include <math.h>

static const char three_items[] =
    "{\"q\":\"1+1\",\"answer\":\"2\",\"kind\":\"sum\",\"options\":[\"3\",\"2\"]}\n"
    "{\"q\":\"2*3\",\"answer\":\"6\",\"kind\":\"product\",\"options\":[\"6\",\"5\"]}\n"
    "{\"q\":\"2+2\",\"answer\":\"4\",\"kind\":\"sum\",\"options\":[\"4\",\"0\"]}\n";

/* New: the prompts of the three items, or NULL. */
static json_t *prompts_for(const char *keys, struct task_options options, GError **error) {
    g_autofree char *text = g_strconcat("data: items.jsonl\nprompt: 'Q: {{q}} A:'\n", keys, NULL);
    write_file("t.yaml", text);
    write_file("items.jsonl", three_items);
    g_autoptr(task) loaded = task_load("t.yaml", &options, NULL);
    struct items_request request = {loaded->data, SIDE_ITEMS, .wanted = TM_ROLE(TM_REFERENCE)};
    g_autoptr(items) set = items_open(&request, NULL);
    ck_assert(items_index(set, 0, NULL));
    g_autoptr(prompts) made = prompts_new(loaded, set, error);
    g_autoptr(json_t) all = json_array();
    g_auto(arena) memory = {0};
    for (size_t position = 0; position < 3; position++) {
        struct item item;
        struct prompt prompt;
        ck_assert(items_read(set, position, &memory, &item, NULL));
        if (!made || !prompts_get(made, &item, &memory, &prompt, error))
            return NULL;
        json_array_append_new(all, json_pack("{ss* so so so* so}", "system", prompt.system,
                                             "messages", value_to_json(prompt.messages), "text",
                                             value_to_json(prompt.text), "choices",
                                             value_to_json(prompt.choices), "record",
                                             value_to_json(prompt.record)));
    }
    return g_steal_pointer(&all);
}

static const struct task_options defaults = {.num_fewshot = NAN};

START_TEST(examples_are_never_scored_items) {
    write_file("train.jsonl",
               "{\"q\":\"2+2\",\"answer\":\"4\"}\n{\"q\":\"5+5\",\"answer\":\"10\"}\n");
    g_autoptr(json_t) all =
        prompts_for("system: Be brief.\nfewshot: {count: 1, data: train.jsonl}", defaults, NULL);
    ck_assert_str_eq(json_text_at(all, "0.text"), "Be brief.\n\nQ: 5+5 A: 10\n\nQ: 1+1 A:");
    ck_assert_str_eq(json_text_at(all, "0.system"), "Be brief.");
    ck_assert_str_eq(json_text_at(all, "0.messages.1.role"), "assistant");
    ck_assert_str_eq(json_text_at(all, "0.messages.1.content"), "10");
    ck_assert_str_eq(json_text_at(all, "0.messages.2.content"), "Q: 1+1 A:");

    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(prompts_for("fewshot: {count: 1, data: items.jsonl}", defaults, &error));
    assert_contains(error->message, "not scored items");
}
END_TEST

START_TEST(examples_can_be_of_the_items_kind) {
    g_autoptr(json_t) all =
        prompts_for("fewshot:\n  count: 1\n  same: kind\n  answer: 'It is {{a}}'\n  examples:\n"
                    "  - {q: 3*3, a: 9, kind: product}\n  - {q: 3+3, a: 6, kind: sum}\n",
                    defaults, NULL);
    ck_assert_str_eq(json_text_at(all, "0.text"), "Q: 3+3 A: It is 6\n\nQ: 1+1 A:");
    ck_assert_str_eq(json_text_at(all, "1.text"), "Q: 3*3 A: It is 9\n\nQ: 2*3 A:");
}
END_TEST

START_TEST(no_shots_needs_no_examples) {
    g_autoptr(json_t) all =
        prompts_for("fewshot: {count: 5, data: absent.jsonl}", (struct task_options){0}, NULL);
    ck_assert_str_eq(json_text_at(all, "2.text"), "Q: 2+2 A:");
}
END_TEST

START_TEST(choices_are_continuations_or_a_lettered_list) {
    g_autoptr(json_t) all =
        prompts_for("choices: options\nreference: answer\nfewshot:\n  examples:\n"
                    "  - {q: 0+0, answer: '0', options: ['1', '0']}\n",
                    defaults, NULL);
    ck_assert_str_eq(json_text_at(all, "0.text"), "Q: 0+0 A: 0\n\nQ: 1+1 A:");
    ck_assert_str_eq(json_text_at(all, "0.choices.1"), " 2");
    ck_assert_str_eq(json_text_at(all, "0.messages.1.content"), "B");
    assert_contains(json_text_at(all, "0.messages.2.content"), "\n\nA. 3\nB. 2\n\nAnswer with");
}
END_TEST

/* Each is a list of [choices, reference, the index that it means]; -1 is an error. */
static const char *const keyed_sets[] = {
    "[[['2','0','Rome'], 0, 0]]",
    "[[['2','0','Rome'], '0', 1]]",
    "[[['2','0','Rome'], ' rome', 2]]",
    "[[['2','0','Rome'], 'b', 1]]",
    "[[['2','0','Rome'], '1', 1]]",
    "[[['2','0','Rome'], 'D', -1]]",
    "[[['Co','CO'], 'CO', 1]]",
    /* The other items say how the first key is meant. */
    "[[['O','C','A'], 'A', 0], [['x','y','z'], 'C', 2]]",
    "[[['O','C','A'], 'A', 2], [['x','y','z'], 'y', 1]]",
    "[[['1','2','3'], '2', 2], [['x','y','z'], '0', 0]]",
    "[[['1','2','3'], '2', 1], [['7','8','9'], '9', 2]]",
    "[[['1','2','3'], 2, 2], [['7','8','9'], 0, 0]]",
    "[[['1','2','3'], 2, 1], [['7','8','9'], 9, 2]]",
    /* A key that names no choice says nothing. */
    "[[['O','C','A'], 'A', 0], [['x','y'], 'B', 1], [['x','y'], 'none', -1]]",
    /* Where they keep to no one way, only a key with two meanings is refused. */
    "[[['O','C','A'], 'A', -1], [['x','y'], 'B', 1], [['x','y'], 'x', 0], [['A','B'], 'B', 1]]",
};

START_TEST(a_set_keeps_to_one_reading_of_its_keys) {
    g_auto(arena) memory = {0};
    g_autofree char *text = g_strdelimit(g_strdup(keyed_sets[_i]), "'", '"');
    g_autoptr(json_t) parsed = json_loads(text, 0, NULL);
    const value *set = value_from_json(&memory, parsed);
    key_readings shared = KEY_ANY_WAY;
    for (size_t i = 0; i < set->size; i++)
        choices_narrow(&set->members[i].members[0], &set->members[i].members[1], &shared);
    for (size_t i = 0; i < set->size; i++) {
        const value *each = set->members[i].members;
        size_t index = 0;
        bool found = choices_find(&each[0], &each[1], shared, &index, NULL);
        ck_assert_int_eq(found ? (gint64)index : -1, each[2].integer);
    }
}
END_TEST

START_TEST(examples_keep_to_one_reading_too) {
    /* The second example is not shown, yet it says that the keys are letters. */
    write_file("train.jsonl", "{\"q\":\"boron\",\"answer\":\"A\",\"options\":[\"B\",\"A\"]}\n"
                              "{\"q\":\"x\",\"answer\":\"B\",\"options\":[\"y\",\"z\"]}\n");
    g_autoptr(json_t) all =
        prompts_for("choices: options\nfewshot: {count: 1, data: train.jsonl}", defaults, NULL);
    ck_assert_str_eq(json_text_at(all, "0.text"), "Q: boron A: B\n\nQ: 1+1 A:");
    ck_assert_str_eq(json_text_at(all, "0.messages.1.content"), "A");
}
END_TEST

START_TEST(a_place_in_a_list_can_be_permuted) {
    g_autoptr(json_t) all = prompts_for("", (struct task_options){.permute = "options[0]"}, NULL);
    ck_assert_str_ne(json_text_at(all, "0.record.options.0"), "3");
    ck_assert_str_eq(json_text_at(all, "0.record.options.1"), "2");
}
END_TEST

START_TEST(a_permuted_field_comes_from_another_item) {
    g_autoptr(json_t) all = prompts_for("", (struct task_options){.permute = "q"}, NULL);
    g_autofree char *order =
        g_strjoin(" ", json_text_at(all, "0.record.q"), json_text_at(all, "1.record.q"),
                  json_text_at(all, "2.record.q"), NULL);
    ck_assert(g_str_equal(order, "2*3 2+2 1+1") || g_str_equal(order, "2+2 1+1 2*3"));
    assert_contains(json_text_at(all, "0.text"), json_text_at(all, "0.record.q"));
    ck_assert_str_eq(json_text_at(all, "0.record.answer"), "2");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, examples_are_never_scored_items);
    tcase_add_test(tests, examples_can_be_of_the_items_kind);
    tcase_add_test(tests, no_shots_needs_no_examples);
    tcase_add_test(tests, choices_are_continuations_or_a_lettered_list);
    tcase_add_loop_test(tests, a_set_keeps_to_one_reading_of_its_keys, 0, G_N_ELEMENTS(keyed_sets));
    tcase_add_test(tests, examples_keep_to_one_reading_too);
    tcase_add_test(tests, a_place_in_a_list_can_be_permuted);
    tcase_add_test(tests, a_permuted_field_comes_from_another_item);
}
