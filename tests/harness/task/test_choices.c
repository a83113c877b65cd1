/* What a task says of its choices and its groups' prompts, through the command line. */
#include "support/fake_task.h"

static const char colours[] = "{'q': 'Sky?', 'right': 'blue', 'a': 'red', 'b': 'green'}\n"
                              "{'q': 'Grass?', 'right': 'green', 'a': 'blue', 'b': 'red'}\n"
                              "{'q': 'Blood?', 'right': 'red', 'a': 'green', 'b': 'blue'}\n";

#define SHUFFLED                                                                                   \
    "name: t\ndata: t.jsonl\nreference: right\nprompt: \"{{q}}\\n{{lettered_choices}}\"\n"         \
    "choices:\n  list: ['{{right}}', '{{a}}', '{{b}}']\n  reference: text\n  shuffle: true\n"

/* New: a list of the bodies that t.yaml would send. */
static json_t *bodies(const char *options) {
    g_autoptr(outcome) shown =
        shell("assay run t.yaml --model m --write-batch b.jsonl %s", options);
    ck_assert_msg(shown->status == 0, "%s", shown->err);
    g_autofree char *text = read_file("b.jsonl");
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    json_t *all = json_array();
    for (char **line = lines; *line; line++) {
        g_autoptr(json_t) request = json_loads(*line, 0, NULL);
        json_array_append(all, json_object_get(request, "body"));
    }
    return all;
}

/* Each item's second choice is right, and most references could be read as another. */
static const char *const stated[][2] = {
    {"reference: text", "{'c': ['B', 'A', 'x'], 'answer': 'A'}\n{'c': [7, 0], 'answer': 0}"},
    {"reference: letter", "{'c': ['B', 'A'], 'answer': 'B'}\n{'c': ['x', 'y'], 'answer': '(b)'}"},
    {"reference: index", "{'c': ['1', '2'], 'answer': '1'}\n{'c': [1, 0], 'answer': 1}"},
    {"reference: index_from_1",
     "{'c': ['2', 'y', 'z'], 'answer': '2'}\n{'c': [2, 1], 'answer': 2}"},
    {"labels: l", "{'c': ['2', 'y', 'z'], 'l': ['1', '2', '3'], 'answer': 2}\n"
                  "{'c': ['x', 'y'], 'l': ['B', 'A'], 'answer': 'A'}"},
};

START_TEST(a_task_says_what_its_reference_is) {
    g_autofree char *text = g_strdup_printf("data: t.jsonl\nchoices: {list: c, %s}", stated[_i][0]);
    write_file("t.yaml", text);
    write_json("t.jsonl", stated[_i][1]);
    write_json("o.jsonl", "{'output': 1}\n{'output': 1}\n");
    g_autoptr(json_t) summary = shell_json("assay run t.yaml --outputs o.jsonl --json");
    assert_json_at(summary, "metrics.accuracy.value", "1");
}
END_TEST

static const char *const misfits[][3] = {
    {"reference: text", "'answer': 'A'", "`reference: text`, and by that 'A' is none of the 2"},
    {"reference: letter", "'answer': 'C'", "'C' is none"},
    {"reference: letter", "'answer': '0'", "'0' is none"},
    {"reference: index", "'answer': 2", "'2' is none"},
    {"reference: index", "'answer': ''", "'' is none"},
    {"reference: index_from_1", "'answer': 0", "'0' is none"},
    {"labels: l", "'answer': 'A', 'l': ['1', '2']", "'A' is none"},
    {"labels: l", "'answer': '1', 'l': ['1', '2', '3']", "3 labels for 2 choices"},
};

START_TEST(a_reference_of_another_form_is_refused_before_asking) {
    g_autofree char *text =
        g_strdup_printf("data: t.jsonl\nprompt: q\nchoices: {list: c, %s}", misfits[_i][0]);
    g_autofree char *item = g_strdup_printf("{'c': ['x', 'y'], %s}\n", misfits[_i][1]);
    write_file("t.yaml", text);
    write_json("t.jsonl", item);
    assert_fails("assay run t.yaml --model m --write-batch b.jsonl", 2, misfits[_i][2]);
}
END_TEST

static const char *const bad_tasks[][2] = {
    {"choices: {shuffle: true}", "needs `list`"},
    {"choices: {list: c, reference: leter}", "did you mean 'letter'?"},
    {"choices: {list: c, reference: label}", "needs `labels`"},
    {"choices: {list: c, reference: text, labels: l}", "`labels` has no effect"},
    {"choices: {list: c, shuffle: true}", "no effect without a `prompt`"},
    {"prompt: q\nchoices: {list: c, line: '{{choice}}'}", "must hold {{letter}}"},
    {"prompt: '{{c[0]}}'\nchoices: {list: c, shuffle: true}", "{{c[0]}} would not move"},
    {"prompt: q\nchat_prompt: '{{b}}'\nchoices: {list: [a, '{{b}}'], shuffle: true}",
     "{{b}} would"},
    {"prompt: q\nchoices: {list: [A, B], shuffle: true}", "letters cannot be shuffled"},
    {"group_prompts: {a: {prompt: q}}", "without `group`"},
    {"group: g\ngroup_prompts: {a: {}}", "the group 'a' has no `prompt`"},
    {"group: g\ngroup_prompts: {a: q}", "must have a mapping"},
    {"group: g\ngroup_prompts: {a: {promt: q}}", "did you mean 'prompt'?"},
    {"prompt: q\nfewshot: {text: a.txt, answer: x}", "beside `fewshot.text`"},
    {"prompt: q\nfewshot: {data: a.jsonl, skip_lines: 1}", "without `fewshot.text`"},
};

START_TEST(keys_that_cannot_work_are_refused) {
    write_file("t.yaml", bad_tasks[_i][0]);
    assert_fails("assay run t.yaml --model m --write-batch b.jsonl", 2, bad_tasks[_i][1]);
}
END_TEST

/* The orders are from Python: sorted by hashlib.sha256(question + "\0" + choice). */
START_TEST(a_shuffle_depends_on_the_question_alone) {
    write_file("t.yaml", SHUFFLED "  line: '({{letter}}) {{choice}}'\n");
    write_json("t.jsonl", colours);
    g_autoptr(json_t) sent = bodies("");
    assert_json_at(sent, "0.messages.0.content", "'Sky?\\n(A) red\\n(B) green\\n(C) blue'");
    assert_json_at(sent, "1.messages.0.content", "'Grass?\\n(A) red\\n(B) blue\\n(C) green'");
    write_json("t.jsonl", "{'id': 9, 'q': 'Grass?', 'right': 'red', 'a': 'green', 'b': 'blue'}");
    g_autoptr(json_t) moved = bodies("");
    ck_assert(json_equal(json_at(moved, "0"), json_at(sent, "1")));
}
END_TEST

START_TEST(a_shuffle_favours_no_letter) {
    enum { ITEMS = 900, SLACK = 57 }; /* four standard deviations */
    g_autoptr(GString) items = g_string_new(NULL), outputs = g_string_new(NULL);
    for (int i = 0; i < ITEMS; i++) {
        g_string_append_printf(items, "{'q': %d, 'right': 'yes', 'a': 'no', 'b': 'maybe'}\n", i);
        g_string_append_printf(outputs, "{'output': '%c'}\n", 'A' + _i);
    }
    write_file("t.yaml", SHUFFLED);
    write_json("t.jsonl", items->str);
    write_json("o.jsonl", outputs->str);
    g_autoptr(json_t) summary = shell_json("assay run t.yaml --outputs o.jsonl --json");
    ck_assert_double_eq_tol(ITEMS * number_at(summary, "metrics.accuracy.value"), 300, SLACK);
}
END_TEST

/* Names the letter that stands before "blue". */
static void choose_blue(struct fake_call *call, void *unused G_GNUC_UNUSED) {
    g_autofree char *text =
        g_strdup_printf("Let me see. Answer: %c", strstr(fake_prompt(call), ". blue")[-1]);
    fake_answer(call, (struct fake_answer){.text = text});
}

static const char *const ways[] = {"", "--api completions", "--permute q"};

START_TEST(shuffled_answers_are_marked_as_they_were_asked) {
    write_file("t.yaml", SHUFFLED "  generate: true\n");
    write_json("t.jsonl", "{'q': 'Sky?', 'right': 'blue', 'a': 'red', 'b': 'green'}\n"
                          "{'q': 'Sea?', 'right': 'blue', 'a': 'red', 'b': 'green'}\n"
                          "{'q': 'Ink?', 'right': 'blue', 'a': 'red', 'b': 'green'}\n"
                          "{'q': 'Grass?', 'right': 'green', 'a': 'blue', 'b': 'red'}\n");
    g_autoptr(fake_server) server = fake_server_start(choose_blue, NULL, false);
    g_autoptr(json_t) summary = fake_run(server, "t.yaml", ways[_i]);
    assert_json_at(summary, "metrics.accuracy.value", "0.75");
    assert_contains(json_text_at(summary, "metrics.accuracy.signature"), "choice:letter");
    g_autoptr(json_t) again = shell_json("assay run t.yaml --outputs results/t/* --name x --json");
    assert_json_at(again, "metrics.accuracy.value", "0.75");
    assert_fails("sed -i /shuffle/d t.yaml; assay run t.yaml --outputs t/x", 2,
                 "`shuffle` has changed");
}
END_TEST

START_TEST(examples_answer_by_their_own_order) {
    write_json("t.jsonl", "{'q': 'Blood?', 'right': 'red', 'a': 'green', 'b': 'blue'}");
    write_file("t.yaml",
               SHUFFLED "  generate: true\n"
                        "fewshot:\n  examples: [{q: Sky?, right: blue, a: red, b: green}]\n");
    g_autoptr(json_t) sent = bodies("--api completions");
    assert_json_at(
        sent, "0.prompt",
        "'Sky?\\nA. red\\nB. green\\nC. blue C\\n\\nBlood?\\nA. red\\nB. blue\\nC. green'");
    outcome_free(shell("echo '  answer: It is A' >> t.yaml"));
    g_autoptr(json_t) worked = bodies("--api completions");
    assert_contains(json_text_at(worked, "0.prompt"), "Sky?\nA. blue\nB. red\nC. green It is A\n");
}
END_TEST

#define GROUPED "name: t\ndata: t.jsonl\ngroup: g\nmetrics: [exact_match]\nprompt: 'Q: {{q}}'\n"

static const char grouped[] = "{'g': 'en', 'q': 'one', 'answer': '1'}\n"
                              "{'g': 'de', 'q': 'eins', 'answer': '1'}\n";

START_TEST(a_group_has_its_own_prompt) {
    write_json("t.jsonl", grouped);
    write_file("t.yaml",
               GROUPED "system: Be brief.\n"
                       "group_prompts: {en: {}, de: {prompt: 'F: {{q}}', system: Kurz.}}\n"
                       "fewshot:\n  count: 1\n  same: g\n  examples:\n"
                       "  - {g: de, q: zwei, reference: 2}\n  - {g: en, q: two, reference: 2}\n");
    g_autoptr(json_t) sent = bodies("--api completions");
    assert_json_at(sent, "0.prompt", "'Be brief.\\n\\nQ: two 2\\n\\nQ: one'");
    assert_json_at(sent, "1.prompt", "'Kurz.\\n\\nF: zwei 2\\n\\nF: eins'");
    g_autoptr(json_t) typed = bodies("--system Hi");
    assert_json_at(typed, "1.messages.0.content", "'Hi'");
    assert_fails("sed -i s/en:/eng:/ t.yaml; assay run t.yaml --model m --write-batch b", 2,
                 "nothing for the group 'en'");
}
END_TEST

START_TEST(an_item_that_changes_its_group_asks_another_question) {
    write_json("t.jsonl", grouped);
    write_file("t.yaml", GROUPED "group_prompts: {en: {}, de: {prompt: 'F: {{q}}'}}\n");
    g_autoptr(fake_server) server =
        fake_server_start(fake_model_handle, &(struct fake_model){0}, false);
    json_decref(fake_run(server, "t.yaml", "--name a"));
    assert_fails("sed s/F:/Frage:/ t.yaml > u.yaml; assay run u.yaml --outputs t/a", 2,
                 "`group_prompts` has changed");
    assert_fails("sed -i s/de/en/ t.jsonl; assay run t.yaml --outputs t/a", 2, "has changed");
}
END_TEST

START_TEST(examples_can_be_a_finished_text_for_each_group) {
    write_json("t.jsonl", grouped);
    write_file("shots/en.txt", "header\n---\nCount.\n\nQ: two 2\n");
    write_file("shots/de.txt", "\uFEFFheader\r\n---\r\nZähle.\r\n\r\nQ: zwei 2");
    write_file("t.yaml", GROUPED "fewshot: {text: {path: shots, files: '*.txt'}, same: g, "
                                 "skip_lines: 2, count: 3}\n");
    g_autoptr(json_t) sent = bodies("--api completions");
    assert_json_at(sent, "0.prompt", "'Count.\\n\\nQ: two 2\\n\\nQ: one'");
    g_autoptr(json_t) chat = bodies("--num-fewshot 3");
    assert_json_at(chat, "1.messages",
                   "[{'role': 'user', 'content': 'Zähle.\\n\\nQ: zwei 2\\n\\nQ: eins'}]");
    g_autoptr(json_t) bare = bodies("--api completions --num-fewshot 0");
    assert_json_at(bare, "0.prompt", "'Q: one'");
    assert_fails("assay run t.yaml --model m --write-batch b --num-fewshot 1", 2, "can only be 3");
    assert_fails("rm shots/de.txt; assay run t.yaml --model m --write-batch b", 2,
                 "no file of examples is named after 'de'");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_task_says_what_its_reference_is, 0, G_N_ELEMENTS(stated));
    tcase_add_loop_test(tests, a_reference_of_another_form_is_refused_before_asking, 0,
                        G_N_ELEMENTS(misfits));
    tcase_add_loop_test(tests, keys_that_cannot_work_are_refused, 0, G_N_ELEMENTS(bad_tasks));
    tcase_add_test(tests, a_shuffle_depends_on_the_question_alone);
    tcase_add_loop_test(tests, a_shuffle_favours_no_letter, 0, 3);
    tcase_add_loop_test(tests, shuffled_answers_are_marked_as_they_were_asked, 0,
                        G_N_ELEMENTS(ways));
    tcase_add_test(tests, examples_answer_by_their_own_order);
    tcase_add_test(tests, a_group_has_its_own_prompt);
    tcase_add_test(tests, an_item_that_changes_its_group_asks_another_question);
    tcase_add_test(tests, examples_can_be_a_finished_text_for_each_group);
}
