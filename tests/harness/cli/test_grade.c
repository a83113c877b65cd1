#include "support/fake_task.h"

#define ITEMS "{'id':'a','q':'1 + 1','answer':'2'}\n{'id':7,'q':'2 + 2','answer':'4'}\n"

/* New: the list of lines that a command prints. */
static json_t *answers_of(const char *command, int status) {
    g_autoptr(outcome) done = shell("%s", command);
    ck_assert_msg(done->status == status, "exit %d: %s", done->status, done->err);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(done->out), "\n", -1);
    json_t *answers = json_array();
    for (char **line = lines; *line; line++)
        ck_assert_int_eq(json_array_append_new(answers, json_loads(*line, 0, NULL)), 0);
    return answers;
}

static const struct {
    const char *line, *path, *expected;
} lines[] = {
    {"{'id':'a','output':'2'}", "scores", "{'exact_match':1}"},
    {"{'id':7.0,'completion':'5'}\r", "scores", "{'exact_match':0}"},
    {"{'task_id':'7','output':'<think>5</think>4'}", "scores", "{'exact_match':1}"},
    {"{'id':7,'output':[{'role':'assistant','content':'4'}]}", "scores", "{'exact_match':1}"},
    {"{'id':7,'output':'4'}", "reward", "1"},
    {"{'id':7,'output':null}", "status", "'empty'"},
    {"{'id':7,'output':'4','finish_reason':'length'}", "status", "'truncated'"},
    {"{'id':7,'output':'','error':'no GPU'}", "error", "'no GPU'"},
    {"{'id':'b','output':'2'}", "id", "'b'"},
    {"{'id':'a','output':['2','3']}", "status", "'error'"},
    {"{'id':'a'}", "status", "'error'"},
    {"{'output':'2'}", "status", "'error'"},
    {"['a','2']", "status", "'error'"},
    {"{'id':'a','output':'\xff'}", "status", "'error'"},
    {"{'id':'a','output':", "id", "null"},
    {"{'id':'a','output':'2'}", "id", "'a'"},
};

START_TEST(each_line_gets_its_scores_or_its_error) {
    write_matching_task(ITEMS, "prompt: '{{q}}'");
    g_autoptr(GString) input = g_string_new("\xEF\xBB\xBF");
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        g_string_append_printf(input, "%s%s", i ? "\n \n" : "", lines[i].line);
    write_json("in", input->str);
    g_autoptr(json_t) answers = answers_of("assay grade t.yaml < in", 3);
    ck_assert_uint_eq(json_array_size(answers), G_N_ELEMENTS(lines));
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        const json_t *answer = json_array_get(answers, i);
        assert_json_at(answer, lines[i].path, lines[i].expected);
        ck_assert(!json_at(answer, "scores") != !json_at(answer, "error"));
    }
}
END_TEST

START_TEST(a_line_over_the_limit_fails_alone) {
    write_matching_task(ITEMS, "");
    g_autoptr(json_t) answers =
        answers_of("(head -c 68000000 /dev/zero; echo; echo '{\"id\":7,\"output\":\"4\"}') | "
                   "assay grade t.yaml",
                   3);
    assert_contains(json_text_at(answers, "0.error"), "over the limit of 64 MiB");
    assert_json_at(answers, "1.scores.exact_match", "1");
}
END_TEST

/* The answers are several times what is held in memory, and are read only once all is written. */
START_TEST(a_caller_may_write_everything_before_it_reads) {
    write_matching_task("{'id':1,'answer':'0'}\n", "extract: number");
    g_autoptr(outcome) done = shell(
        "mkfifo sent; (seq -f '{\"id\":1,\"output\":\"It is %%g\"}' 0 39999; echo > sent) | "
        "assay grade t.yaml | (read _ < sent; cut -d '\"' -f 12 > got); seq 0 39999 | cmp - got");
    ck_assert_msg(done->status == 0, "%s%s", done->out, done->err);
}
END_TEST

static void judge_by_length(struct fake_call *call, void *context G_GNUC_UNUSED) {
    const char *prompt = fake_prompt(call);
    if (strstr(prompt, "locked"))
        fake_send(call, 401, "", "{\"error\": \"no such key\"}");
    else
        fake_answer(call, (struct fake_answer){strstr(prompt, "long")    ? "Verdict: 5"
                                               : strstr(prompt, "short") ? "Verdict: 2"
                                                                         : "Hard to say"});
}

START_TEST(a_judge_marks_each_sample_and_recovers_from_a_fault) {
    write_sums(1, 0, "metrics: [judge_score]\njudge: {scale: [1, 5], rubric: '{{output}}'}");
    write_json("first", "{'id':'q0','output':'locked'}\n");
    write_json(
        "next",
        "{'id':'q0','output':'long'}\n{'id':'q0','output':'?'}\n{'id':'q0','output':'short'}");
    g_autoptr(fake_server) server = fake_server_start(judge_by_length, NULL, false);
    g_autofree char *command = g_strdup_printf(
        "mkdir tmp; mkfifo seen; (cat first; read _ < seen; cat next) | TMPDIR=$PWD/tmp assay "
        "grade "
        "sums.yaml --judge-model j --judge-base-url %s | (head -n 1; echo > seen; cat); rmdir tmp",
        fake_server_url(server));
    g_autoptr(json_t) answers = answers_of(command, 0);
    assert_contains(json_text_at(answers, "0.error"), "no such key");
    assert_json_at(answers, "1.scores.judge_score", "1");
    assert_contains(json_text_at(answers, "2.error"), "holds no verdict");
    assert_json_at(answers, "3.scores.judge_score", "0.25");
}
END_TEST

START_TEST(a_ranking_is_one_output) {
    write_json("i.jsonl", "{'id':1,'query':'x','relevant':['a']}\n");
    write_json("in", "{'id':1,'output':['b','a']}\n");
    g_autoptr(json_t) answers = answers_of("assay grade retrieval --data i.jsonl -m mrr < in", 0);
    assert_json_at(answers, "0.scores.mrr", "0.5");
}
END_TEST

START_TEST(prompts_are_texts_or_messages) {
    write_matching_task(ITEMS, "prompt: '{{q}} ='");
    g_autoptr(json_t) answers = answers_of(
        "assay grade t.yaml --prompts; assay grade t.yaml --prompts --api chat --limit 1", 0);
    assert_json_at(answers, "1", "{'id':'7','prompt':'2 + 2 ='}");
    assert_json_at(answers, "-1", "{'id':'a','prompt':[{'role':'user','content':'1 + 1 ='}]}");
}
END_TEST

START_TEST(the_caller_may_be_the_model) {
    write_matching_task(ITEMS, "prompt: '{{q}} ='");
    g_autoptr(json_t) printed = answers_of(
        "printf '[\"2\"]\\n[{\"content\":\"5\"}]\\n' | assay run t.yaml --base-url - --model m "
        "--concurrency 1 --json",
        0);
    assert_json_at(printed, "1.requests.0.prompt", "'2 + 2 ='");
    assert_json_at(printed, "2.metrics.exact_match.value", "0.5");
}
END_TEST

static const struct {
    const char *arguments;
    int status;
    const char *message;
} refusals[] = {
    {"grade", 2, "grade takes one task"},
    {"grade lm-eval:piqa", 2, "cannot be graded an output at a time"},
    {"grade t.yaml --on-error wrong", 2, "--on-error has no effect"},
    {"grade t.yaml --limit 1", 2, "--limit has no effect"},
    {"grade t.yaml --system Hi", 2, "--system has no effect"},
    {"grade t.yaml --timeout 1", 2, "--timeout has no effect"},
    {"grade t.yaml -m maj@4", 2, "needs at least 4 samples"},
    {"run t.yaml --base-url - --model m --resume", 2, "--resume has no effect"},
    {"run t.yaml --base-url - --model m --api anthropic", 2, "takes --api chat or completions"},
    {"run t.yaml --base-url - --model m", 1, "gave no JSON list with an output for each"},
};

START_TEST(what_cannot_be_done_is_refused) {
    write_matching_task(ITEMS, "prompt: '{{q}}'");
    g_autofree char *command = g_strconcat("assay ", refusals[_i].arguments, " < /dev/null", NULL);
    assert_fails(command, refusals[_i].status, refusals[_i].message);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, each_line_gets_its_scores_or_its_error);
    tcase_add_test(tests, a_line_over_the_limit_fails_alone);
    tcase_add_test(tests, a_caller_may_write_everything_before_it_reads);
    tcase_add_test(tests, a_judge_marks_each_sample_and_recovers_from_a_fault);
    tcase_add_test(tests, a_ranking_is_one_output);
    tcase_add_test(tests, prompts_are_texts_or_messages);
    tcase_add_test(tests, the_caller_may_be_the_model);
    tcase_add_loop_test(tests, what_cannot_be_done_is_refused, 0, G_N_ELEMENTS(refusals));
}
