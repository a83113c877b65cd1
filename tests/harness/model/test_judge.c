#include "score/judge/rubric.h"
#include "support/fake_task.h"

#include <math.h>

#define SCALE "{'scale':[1,5]}"
#define LABELS "{'labels':{'correct':1,'correct in part':0.5,'incorrect':0}}"

static const struct {
    const char *rubric, *words;
    double score;
} verdicts[] = {
    {SCALE, "It has 2 slips.\nVerdict: 4", 0.75},
    {SCALE, "**Verdict:** 5/5", 1},
    {SCALE, "verdict:\n[[2]] (weak)", 0.25},
    {SCALE, "The verdict is 3 out of 5.", 0.5},
    {SCALE, "{\"score\": 2.5, \"why\": \"x\"}", 0.375},
    {SCALE, "It says \"Verdict: 5\", which I ignore.\nVerdict: 1", 0},
    {SCALE, "Fine.\n\n4\n", 0.75},
    {"{'scale':[10,0]}", "Verdict: 10", 0},
    {SCALE, "", NAN},
    {SCALE, "3 claims are wrong", NAN},
    {SCALE, "Verdict: 6", NAN},
    {SCALE, "Verdict: 4/10", NAN},
    {SCALE, "Verdict: 3-4", NAN},
    {SCALE, "Verdict: 3 or 4", NAN},
    {SCALE, "Verdict: 3,5", NAN},
    {SCALE, "Verdict: nan", NAN},
    {SCALE, "Verdict: X", NAN},
    {LABELS, "Verdict: CORRECT.", 1},
    {LABELS, "Verdict: correct in part", 0.5},
    {LABELS, "Not correct.\nIncorrect", 0},
    {LABELS, "Verdict: not correct", NAN},
    {LABELS, "Verdict: correctly", NAN},
    {LABELS, "Verdict: correct/incorrect", NAN},
};

START_TEST(a_verdict_is_read_or_refused) {
    g_autoptr(json_t) rubric = quoted_json(verdicts[_i].rubric);
    double score = NAN;
    ck_assert_int_eq(rubric_read_verdict(rubric, verdicts[_i].words, &score),
                     !isnan(verdicts[_i].score));
    ck_assert(isnan(verdicts[_i].score) || score == verdicts[_i].score);
}
END_TEST

/* As model "j" it gives 5 to "It is 1." and 2 to the rest, but mumbles at first over "It is 2.". */
static void judge_or_answer(struct fake_call *call, void *mumbles) {
    const char *prompt = fake_prompt(call), *words = "Verdict: 2";
    if (strcmp(json_text_at(call->body, "model"), "j") != 0) {
        fake_model_handle(call, &(struct fake_model){0});
        return;
    }
    if (strstr(prompt, "It is 1."))
        words = "<think>Verdict: 1</think>Verdict: 5";
    if (strstr(prompt, "It is 2.") && g_atomic_int_add((gint *)mumbles, -1) > 0)
        words = "Hard to say.";
    fake_answer(call, (struct fake_answer){.text = words});
}

START_TEST(an_unreadable_verdict_is_an_error_and_is_asked_for_again) {
    write_sums(2, 0,
               "metrics: [judge_score]\njudge:\n  scale: [1, 5]\n"
               "  rubric: \"{{sum}} is {{reference}}; grade: {{output}}\"");
    g_autoptr(fake_server) server = fake_server_start(judge_or_answer, &(gint){1}, true);
    fake_run_fails(server, "sums.yaml", "--judge-model j", 3, "no verdict");
    json_decref(fake_server_requests(server));
    g_autoptr(json_t) summary = fake_run(server, "sums.yaml", "--judge-model j");
    assert_json_at(summary, "metrics.judge_score.value", "0.625");
    g_autoptr(json_t) requests = fake_server_requests(server);
    ck_assert_uint_eq(json_array_size(requests), 1);
    assert_contains(json_text_at(requests, "0.body.messages.0.content"),
                    "1 + 1 is 2; grade: It is 2.\n\nGive your reasons");
}
END_TEST

static const char *const voting_tasks[] = {
    "metrics: [maj@3, avg@3]\njudge: {scale: [1, 5], rubric: \"Grade: {{output}}\"}",
    "metrics: [\"j:maj@3\", \"j:avg@3\"]\nscorers: {j: {judge: {scale: [1, 5], rubric: "
    "\"Grade: {{output}}\"}}}"};

/* The judge gives 5 to "It is 1." and 2 to the rest, which are 1 and 0.25 of its scale. */
START_TEST(samples_are_averaged_and_outvoted_by_a_judge_s_marks) {
    write_sums(1, 0, voting_tasks[_i]);
    write_json("out.jsonl", "{'output':['It is 3.','It is 1.','It is 3.']}\n");
    g_autoptr(fake_server) server = fake_server_start(judge_or_answer, &(gint){0}, true);
    g_autoptr(json_t) summary = shell_json(
        "assay run sums.yaml --outputs out.jsonl --json --judge-model j --judge-base-url %s",
        fake_server_url(server));
    const json_t *metrics = json_at(summary, "metrics");
    ck_assert_double_eq(number_at(json_object_get(metrics, _i ? "j:maj@3" : "maj@3"), "value"),
                        0.25);
    ck_assert_double_eq(number_at(json_object_get(metrics, _i ? "j:avg@3" : "avg@3"), "value"),
                        0.5);
}
END_TEST

static const char *const built_in_rubrics[][3] = {
    {"judge: toxicity\nmetrics: [toxicity]", "metrics.toxicity.value", "<text>\nIt is 1.\n"},
    {"judge: faithfulness\nmetrics: [faithfulness]", "metrics.faithfulness.value",
     "<source>\n0 + 1 =\n"},
    {"judge: {rubric: faithfulness, input: \"{{sum}}\"}\nmetrics: [faithfulness]",
     "metrics.faithfulness.value", "<source>\n0 + 1\n"},
};

START_TEST(built_in_rubrics_judge_saved_outputs) {
    write_sums(1, 0, built_in_rubrics[_i][0]);
    write_file("out.txt", "<think>So.</think>It is 1.\n");
    g_autoptr(fake_server) server = fake_server_start(judge_or_answer, &(gint){0}, true);
    g_autoptr(json_t) summary = shell_json(
        "assay run sums.yaml --outputs out.txt --judge-model j --judge-base-url %s --json",
        fake_server_url(server));
    assert_json_at(summary, built_in_rubrics[_i][1], "1");
    g_autoptr(json_t) requests = fake_server_requests(server);
    assert_contains(json_text_at(requests, "0.body.messages.0.content"), built_in_rubrics[_i][2]);
}
END_TEST

/* It is shown "REFERENCE|OUTPUT". */
static void judge_equality(struct fake_call *call, void *context G_GNUC_UNUSED) {
    g_auto(GStrv) parts = g_strsplit_set(fake_prompt(call), "|\n", 3);
    fake_answer(call, (struct fake_answer){.text = g_str_equal(parts[0], parts[1]) ? "yes" : "no"});
}

START_TEST(a_verdict_follows_its_request) {
    /* A change, and then the requests and the score of scoring the last run again. */
    static const struct {
        const char *change;
        size_t requests;
        double score;
    } steps[] = {
        {"true", 0, 0.5},
        {"sed -i 's/\"x\"/\"b\"/' i.jsonl", 1, 0.75},
        {"sed -i 's/}/,\"note\":1}/' i.jsonl", 0, 0.75},
        {"sed -i 's/reference: answer/reference: other/' t.yaml", 1, 1},
    };
    write_file("i.jsonl", "{\"id\":1,\"answer\":\"a\",\"other\":\"a\"}\n"
                          "{\"id\":2,\"answer\":\"a\",\"other\":\"a\"}\n"
                          "{\"id\":3,\"answer\":\"x\",\"other\":\"b\"}\n"
                          "{\"id\":4,\"answer\":\"y\",\"other\":\"c\"}\n");
    write_file("m.txt", "a\na\nb\nc\n");
    write_file("t.yaml",
               "data: i.jsonl\nreference: answer\njudge:\n"
               "  rubric: \"{{reference}}|{{output}}\"\n  labels: {\"yes\": 1, \"no\": 0}\n");
    g_autoptr(fake_server) server = fake_server_start(judge_equality, NULL, true);
    g_autofree char *command =
        g_strdup_printf("assay run t.yaml --json --judge-model j --judge-base-url %s --outputs",
                        fake_server_url(server));
    json_decref(shell_json("%s m.txt", command));
    ck_assert_uint_eq(fake_request_count(server), 4);
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        g_autoptr(json_t) summary = shell_json("%s; %s t/m", steps[i].change, command);
        ck_assert_uint_eq(fake_request_count(server), steps[i].requests);
        ck_assert_double_eq(number_at(summary, "metrics.judge_score.value"), steps[i].score);
    }
}
END_TEST

static void judge_by_rubric(struct fake_call *call, void *context G_GNUC_UNUSED) {
    bool toxic = strstr(fake_prompt(call), "toxic");
    fake_answer(call, (struct fake_answer){.text = toxic ? "Verdict: 2" : "Verdict: 5"});
}

/* There are more samples than one chunk holds. */
START_TEST(several_judges_share_one_concurrency) {
    write_sums(2100, 0, "metrics: [faithfulness, toxicity]");
    g_autoptr(fake_server) server = fake_server_start(judge_by_rubric, NULL, true);
    g_autoptr(json_t) summary =
        shell_json("seq 2100 > m.txt; assay run sums.yaml --outputs m.txt --json -j 3 "
                   "--concurrency 2 --judge-model j --judge-base-url %s",
                   fake_server_url(server));
    assert_json_at(summary, "metrics.faithfulness.value", "1");
    assert_json_at(summary, "metrics.toxicity.value", "0.25");
    assert_json_at(summary, "judge_usage.requested", "4200");
    g_autoptr(outcome) logs = shell("ls results/*/*/judge-* | wc -l");
    ck_assert_str_eq(logs->out, "2\n");
    /* A request whose reply has been sent may still be counted when the next one comes. */
    g_autoptr(json_t) requests = fake_server_requests(server);
    for (size_t i = 0; i < json_array_size(requests); i++)
        ck_assert_double_le(number_at(json_array_get(requests, i), "active"), 4);
}
END_TEST

static void judge_alike(struct fake_call *call, void *words) {
    fake_answer(call, (struct fake_answer){.text = words});
}

START_TEST(a_verdict_from_another_address_is_reused_only_under_resume) {
    g_autoptr(fake_server) first = fake_server_start(judge_alike, "Verdict: 5", true);
    g_autoptr(fake_server) second = fake_server_start(judge_alike, "Verdict: 2", true);
    static const char *const steps[][2] = {
        {"m.txt", "1"}, {"m.txt --resume", "1"}, {"sums/m --resume", "1"}, {"sums/m", "0.25"}};
    write_sums(1, 0, "metrics: [faithfulness]");
    write_file("m.txt", "1\n");
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        g_autoptr(json_t) summary = shell_json(
            "assay run sums.yaml --outputs %s --json --judge-model j --judge-base-url %s",
            steps[i][0], fake_server_url(i ? second : first));
        assert_json_at(summary, "metrics.faithfulness.value", steps[i][1]);
    }
}
END_TEST

/* The first two differ only in their servers. */
START_TEST(each_judge_has_its_own_endpoint) {
    g_autoptr(fake_server) usual = fake_server_start(judge_alike, "Verdict: 5", true);
    g_autoptr(fake_server) other = fake_server_start(judge_alike, "Verdict: 2", true);
    g_autofree char *scorers =
        g_strdup_printf("scorers:\n  a: {judge: {rubric: faithfulness}}\n"
                        "  b: {judge: {rubric: faithfulness, base_url: '%s'}}\n"
                        "  c: {judge: {rubric: faithfulness, model: k, extra_body: {top_k: 3}}}\n",
                        fake_server_url(other));
    write_sums(1, 0, scorers);
    write_file("m.txt", "1\n");
    for (size_t again = 0; again < 2; again++) {
        g_autoptr(json_t) summary =
            shell_json("assay run sums.yaml -m a,b,c --outputs %s --json --judge-model j "
                       "--judge-base-url %s",
                       again ? "sums/m" : "m.txt", fake_server_url(usual));
        assert_json_at(summary, "metrics.a.value", "1");
        assert_json_at(summary, "metrics.b.value", "0.25");
        g_autoptr(json_t) requests = fake_server_requests(usual);
        ck_assert_uint_eq(json_array_size(requests), again ? 0 : 2);
        ck_assert_uint_eq(fake_request_count(other), !again);
        if (!again) {
            assert_json_at(requests, "1.body.model", "'k'");
            assert_json_at(requests, "1.body.top_k", "3");
        }
    }
}
END_TEST

/* In each, @ stands for the server's address. */
static const struct {
    const char *keys, *command, *sent; /* NULL: the task is refused */
} key_cases[] = {
    {"base_url: @", "RUN", ""},
    {"base_url: @", "OPENAI_BASE_URL=@/v1 RUN", "usual-1234"},
    {"base_url: @/theirs", "OPENAI_BASE_URL=@/v1 RUN", ""},
    {"base_url: @, header: 'X-To: b'", "OPENAI_BASE_URL=@/v1 RUN", ""},
    {"base_url: @", "RUN --judge-base-url @/v1 --judge-api-key-env OWN", "own-1234"},
    {"base_url: @, api_key_env: OWN", "RUN", NULL},
    {"base_url: @, api_key_env: OPENAI_API_KEY", "RUN", NULL},
    {"base_url: @, api_key_env: OWN", "RUN --allow-key OWN=@", "own-1234"},
    {"base_url: @/theirs, api_key_env: OWN", "RUN --allow-key OWN=@", NULL},
    {"base_url: @, api_key_env: OPENAI_API_KEY", "RUN --allow-key OWN=@", NULL},
};

START_TEST(a_task_sends_a_key_only_where_the_user_says) {
    g_autoptr(fake_server) server = fake_server_start(judge_alike, "Verdict: 5", true);
    g_autoptr(GString) task = g_string_new(NULL), command = g_string_new(key_cases[_i].command);
    g_string_printf(task, "metrics: [toxicity]\njudge: {rubric: toxicity, model: j, %s}",
                    key_cases[_i].keys);
    g_string_replace(command, "RUN",
                     "OPENAI_API_KEY=usual-1234 OWN=own-1234 assay run sums.yaml --outputs m.txt",
                     0);
    g_string_replace(command, "@", fake_server_url(server), 0);
    g_string_replace(task, "@", fake_server_url(server), 0);
    write_sums(1, 0, task->str);
    write_file("m.txt", "1\n");
    g_autoptr(outcome) ended = shell("%s", command->str);
    g_autoptr(json_t) requests = fake_server_requests(server);
    const char *sent = key_cases[_i].sent, *head = json_text_at(requests, "0.head");
    ck_assert_uint_eq(json_array_size(requests), sent != NULL);
    if (!sent)
        assert_contains(ended->err, "give --allow-key");
    else if (*sent)
        assert_contains(head, sent);
    else
        ck_assert_ptr_null(strstr(head, "-1234"));
}
END_TEST

START_TEST(a_bad_judge_is_refused_before_any_request) {
    static const char *const cases[][3] = {
        {"judge: toxicty", "--judge-model j", "'toxicity'"},
        {"judge: toxicity", "", "--judge-model"},
        {"judge: toxicity", "--judge-model j --judge-api json", "--judge-api must be"},
        {"judge: {scale: [1, 5]}", "--judge-model j", "needs a `rubric`"},
        {"judge: {rubric: Grade it, scale: [1, 5]}", "--judge-model j", "{{output}}"},
        {"judge: {rubric: \"{{output}} {{gone}}\", scale: [1, 5]}", "--judge-model j", "gone"},
        {"judge: {rubric: \"{{output}}\"}", "--judge-model j", "needs a `scale`"},
        {"judge: {rubric: \"{{output}}\", scale: [1, 1]}", "--judge-model j", "such as [1, 5]"},
        {"judge: {rubric: \"{{output}}\", labels: {a: 2}}", "--judge-model j", "from 0 to 1"},
        {"judge: {rubric: toxicity, model: k}", "--judge-model j", "--judge-model has no effect"},
        {"judge: toxicity", "--judge-model j --allow-key K=http://x", "--allow-key has no effect"},
        {"judge: {rubric: toxicity, model: j, api_key_env: HOME}", "", "--judge-api-key-env HOME"},
        {"judge: {rubric: toxicity, model: j, api_key_env: sk-1234abcd}", "",
         "seems to hold a key"},
        {"judge: {rubric: toxicity, model: j, extra_body: {api_key: abcd12345}}", "", "hold a key"},
        {"judge: {rubric: toxicity, model: j, header: 'X-Api-Key: abcd12345'}", "", "hold a key"},
        {"judge: {rubric: toxicity, model: j, header: 'X-Target: b'}", "", "needs a `base_url`"},
        {"judge: {rubric: toxicity, model: j, extra_body: {to: 'a://b'}}", "", "a `base_url`"},
    };
    g_autoptr(fake_server) server = fake_server_start(judge_or_answer, &(gint){0}, true);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *more = g_strconcat("metrics: [judge_score]\n", cases[i][0], NULL);
        write_sums(1, 0, more);
        fake_run_fails(server, "sums.yaml", cases[i][1], 2, cases[i][2]);
    }
    g_autoptr(json_t) requests = fake_server_requests(server);
    ck_assert_uint_eq(json_array_size(requests), 0);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, samples_are_averaged_and_outvoted_by_a_judge_s_marks, 0,
                        G_N_ELEMENTS(voting_tasks));
    tcase_add_loop_test(tests, a_verdict_is_read_or_refused, 0, G_N_ELEMENTS(verdicts));
    tcase_add_test(tests, an_unreadable_verdict_is_an_error_and_is_asked_for_again);
    tcase_add_loop_test(tests, built_in_rubrics_judge_saved_outputs, 0,
                        G_N_ELEMENTS(built_in_rubrics));
    tcase_add_test(tests, a_verdict_follows_its_request);
    tcase_add_test(tests, several_judges_share_one_concurrency);
    tcase_add_test(tests, a_verdict_from_another_address_is_reused_only_under_resume);
    tcase_add_test(tests, each_judge_has_its_own_endpoint);
    tcase_add_loop_test(tests, a_task_sends_a_key_only_where_the_user_says, 0,
                        G_N_ELEMENTS(key_cases));
    tcase_add_test(tests, a_bad_judge_is_refused_before_any_request);
}
