#include "support/test.h"
#include "task/choices.h"
#include "task/prompt.h"

#include <math.h>

static const char three_items[] =
    "{\"q\":\"1+1\",\"answer\":\"2\",\"kind\":\"sum\",\"options\":[\"3\",\"2\"]}\n"
    "{\"q\":\"2*3\",\"answer\":\"6\",\"kind\":\"product\",\"options\":[\"6\",\"5\"]}\n"
    "{\"q\":\"2+2\",\"answer\":\"4\",\"kind\":\"sum\",\"options\":[\"4\",\"0\"]}\n";

/* New: the prompts of the three items, or NULL. */
static json_t *prompts_for(const char *keys, struct prompt_options options, GError **error) {
    g_autofree char *text = g_strconcat("data: items.jsonl\nprompt: 'Q: {{q}} A:'\n", keys, NULL);
    write_file("t.yaml", text);
    write_file("items.jsonl", three_items);
    g_autoptr(task) loaded = task_load("t.yaml", NULL);
    struct items_request request = {.data = json_at(loaded->spec, "data"), .folder = "."};
    g_autoptr(items) set = items_load(&request, NULL);
    g_autoptr(prompts) made = prompts_new(loaded, set, &options, NULL, error);
    g_autoptr(json_t) all = json_array();
    for (size_t item = 0; item < 3; item++)
        if (!made || json_array_append_new(all, prompts_get(made, item, error)) != 0)
            return NULL;
    return g_steal_pointer(&all);
}

static const struct prompt_options defaults = {.num_fewshot = NAN};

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
        prompts_for("fewshot: {count: 5, data: absent.jsonl}", (struct prompt_options){0}, NULL);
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

START_TEST(a_reference_is_an_index_a_text_or_a_letter) {
    g_autoptr(json_t) choices = json_pack("[sss]", "2", "0", "Rome");
    g_autoptr(json_t) cases =
        json_loads("[[0,0],[\"0\",1],[\" rome\",2],[\"b\",1],[\"1\",1]]", 0, NULL);
    size_t index = 0;
    for (size_t i = 0; i < json_array_size(cases); i++) {
        ck_assert(choices_find(choices, json_at(json_array_get(cases, i), "0"), &index, NULL));
        ck_assert((double)index == number_at(json_array_get(cases, i), "1"));
    }
    g_autoptr(json_t) beyond = json_string("D");
    ck_assert(!choices_find(choices, beyond, &index, NULL));
}
END_TEST

START_TEST(a_permuted_field_comes_from_another_item) {
    g_autoptr(json_t) all = prompts_for("", (struct prompt_options){.permute = "q"}, NULL);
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
    tcase_add_test(tests, a_reference_is_an_index_a_text_or_a_letter);
    tcase_add_test(tests, a_permuted_field_comes_from_another_item);
}
