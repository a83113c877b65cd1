/* The built-in tasks that weigh text. The items are made up, and what is expected of each is what
 * lm-evaluation-harness 0.4.13 asks about it. */
#include "support/fake_task.h"

#define SCENE "Making tea: How to brew. Boil water. Wait. The cook"
#define JAR "The jar did not fit the box, as the "

static const struct {
    const char *task, *item;
    const char *sent, *weighed;
    const char *chat, *key; /* the end of what a chat model is asked, and the right letter */
} cases[] = {
    {"arc-easy",
     "{'id': 'm1', 'question': 'Which is wet?', 'answerKey': '3', "
     "'choices': {'text': ['sand', '3', ' rain'], 'label': ['1', '2', '3']}}",
     "Question: Which is wet?\nAnswer:", "[' sand', ' 3', '  rain']",
     "wet?\nA. sand\nB. 3\nC.  rain\n", "C"},
    {"arc-challenge",
     "{'id': 'm1', 'question': 'Which is wet?', 'answerKey': '3', "
     "'choices': {'text': ['sand', '3', ' rain'], 'label': ['1', '2', '3']}}",
     "Question: Which is wet?\nAnswer:", "[' sand', ' 3', '  rain']",
     "wet?\nA. sand\nB. 3\nC.  rain\n", "C"},
    {"hellaswag",
     "{'activity_label': 'Making tea', 'ctx_b': 'the COOK', 'label': '1', "
     "'ctx_a': '[header] How to brew [title] Boil water. [step] Wait.', "
     "'endings': ['pours it. [title] Stir ', '[substeps] Sings  a song.']}",
     SCENE, "[' pours it.. Stir', '  Sings a song.']", SCENE "\n\nA. pours it.. Stir\nB. ", "B"},
    {"winogrande",
     "{'sentence': '" JAR "_ was small. ', 'option1': 'jar', 'option2': 'box', 'answer': '2'}", JAR,
     "[{'context': 'jar', 'continuation': ' was small.'}, {'context': 'box', 'continuation': ' was "
     "small.'}]",
     JAR "_ was small. \n\nA. jar\nB. box\n", "B"},
    {"winogrande",
     "{'sentence': 'Ann paid Bo, which pleased _.', 'option1': 'Ann', 'option2': 'Bo', 'answer': "
     "'1'}",
     "Ann paid Bo, which pleased ",
     "[{'context': 'Ann', 'continuation': ' .'}, {'context': 'Bo', 'continuation': ' .'}]",
     "pleased _.\n\nA. Ann\nB. Bo\n", "A"},
    {"lambada", "{'text': 'Mo rang the bell.\\n\\n\\'Who?\\'  \\'Me,\\'\\nsaid Mo'}",
     "Mo rang the bell.\n\n\"Who?\"  \"Me,\"\nsaid", "[' Mo']"},
};

/* New: the first line of the only log. */
static json_t *first_line(void) {
    g_autoptr(json_t) lines = stored_outputs();
    size_t index;
    json_t *line;
    json_array_foreach (lines, index, line)
        if (json_object_get(line, "sent"))
            return json_incref(line);
    return NULL;
}

static fake_server *start_echoing(void) {
    static struct fake_model model = {.logprobs = FAKE_ECHO_TEXT};
    return fake_server_start(fake_model_handle, &model, false);
}

START_TEST(the_same_texts_are_weighed) {
    write_json("items.jsonl", cases[_i].item);
    g_autoptr(fake_server) server = start_echoing();
    json_decref(fake_run(server, cases[_i].task, "--data items.jsonl --api completions"));
    g_autoptr(json_t) line = first_line();
    ck_assert_str_eq(json_text_at(line, "sent"), cases[_i].sent);
    assert_json_at(line, "sent_choices", cases[_i].weighed);
}
END_TEST

static void answer_with(struct fake_call *call, void *key) {
    g_autofree char *text =
        g_strconcat("<think>A or B or C?</think>The answer is ", key, ".", NULL);
    fake_answer(call, (struct fake_answer){.text = text});
}

START_TEST(a_chat_model_sees_every_choice_or_is_refused) {
    write_json("items.jsonl", cases[_i].item);
    g_autoptr(fake_server) server =
        fake_server_start(answer_with, (void *)(cases[_i].key ? cases[_i].key : ""), false);
    if (!cases[_i].chat) {
        fake_run_fails(server, cases[_i].task, "--data items.jsonl", 2,
                       "cannot give the log-probabilities");
        return;
    }
    g_autoptr(json_t) summary = fake_run(server, cases[_i].task, "--data items.jsonl");
    assert_json_at(summary, "metrics.accuracy.value", "1");
    g_autoptr(json_t) line = first_line();
    assert_contains(json_text_at(line, "sent.0.content"), cases[_i].chat);
}
END_TEST

START_TEST(a_file_of_another_kind_is_named_as_the_cause) {
    write_json("items.jsonl", "{'prompt': 'x', 'answer': '1', 'answerKey': 'A', 'label': 0}");
    g_autofree char *command = g_strdup_printf(
        "assay run %s --data items.jsonl --model m --write-batch b.jsonl", cases[_i].task);
    assert_fails(command, 2, "items.jsonl");
}
END_TEST

static void write_mmlu(void) {
    write_file("mmlu/test/world_religions_test.csv", "\" Two, and two? \",1.50,4,None,x y,B\n");
    write_file("mmlu/dev/world_religions_dev.csv", "One?,a,b,1,d,C\n");
}

#define HEADER "The following are multiple choice questions (with answers) about world religions."
#define QUESTION "Two, and two?\nA. 1.50\nB. 4\nC. None\nD. x y\nAnswer:"

START_TEST(mmlu_has_its_header_and_examples) {
    write_mmlu();
    g_autoptr(fake_server) server = start_echoing();
    g_autoptr(json_t) summary =
        fake_run(server, "mmlu", "--data mmlu --api completions --num-fewshot 1");
    ck_assert(json_at(summary, "groups.world_religions"));
    g_autoptr(json_t) line = first_line();
    ck_assert_str_eq(json_text_at(line, "sent"),
                     HEADER "\n\nOne?\nA. a\nB. b\nC. 1\nD. d\nAnswer: C\n\n" QUESTION);
    assert_json_at(line, "sent_choices", "[' A', ' B', ' C', ' D']");
}
END_TEST

START_TEST(mmlu_is_the_same_in_either_layout) {
    write_mmlu();
    write_json("hub.jsonl", "{'question': ' Two, and two? ', 'subject': 'world_religions', "
                            "'choices': ['1.50', '4', 'None', 'x y'], 'answer': 1}");
    g_autoptr(fake_server) server = fake_server_start(answer_with, "B", false);
    g_autoptr(json_t) folder = fake_run(server, "mmlu", "--data mmlu --num-fewshot 0 --name a");
    g_autoptr(json_t) hub = fake_run(server, "mmlu", "--data hub.jsonl --num-fewshot 0 --name b");
    assert_json_at(hub, "metrics.accuracy.value", "1");
    ck_assert(json_equal(json_at(folder, "setup"), json_at(hub, "setup")));
    g_autoptr(json_t) lines = stored_outputs();
    ck_assert(json_equal(json_at(lines, "0.sent"), json_at(lines, "1.sent")));
    ck_assert_str_eq(json_text_at(lines, "0.sent.0.content"), HEADER);
}
END_TEST

START_TEST(mmlu_keeps_an_example_that_is_an_item_too) {
    write_mmlu();
    write_file("mmlu/dev/world_religions_dev.csv", "\"Two, and two?\",1.50,4,None,x y,B\n");
    g_autoptr(fake_server) server = start_echoing();
    json_decref(
        fake_run(server, "mmlu", "--data mmlu --api completions --num-fewshot 1 --system ''"));
    g_autoptr(json_t) line = first_line();
    ck_assert_str_eq(json_text_at(line, "sent"), QUESTION " B\n\n" QUESTION);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_same_texts_are_weighed, 0, G_N_ELEMENTS(cases));
    tcase_add_loop_test(tests, a_chat_model_sees_every_choice_or_is_refused, 0,
                        G_N_ELEMENTS(cases));
    tcase_add_loop_test(tests, a_file_of_another_kind_is_named_as_the_cause, 0,
                        G_N_ELEMENTS(cases));
    tcase_add_test(tests, mmlu_has_its_header_and_examples);
    tcase_add_test(tests, mmlu_is_the_same_in_either_layout);
    tcase_add_test(tests, mmlu_keeps_an_example_that_is_an_item_too);
}
