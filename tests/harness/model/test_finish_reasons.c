/* A finish reason means the same from a server, in a stream, in a saved file and in a batch. */
#include "support/fake_task.h"

static const struct {
    const char *word, *status;
    size_t requests;
    const char *said;
} reasons[] = {
    {"stop", "ok", 1},
    {"FinishReason.STOP", "ok", 1},
    {"tool_calls", "ok", 1},
    {"MAX_TOKENS", "truncated", 1},
    {"model_length", "truncated", 1},
    {"sensitive", "error", 1, "content filter withheld the reply (sensitive)"},
    {"RECITATION", "error", 1, "(RECITATION)"},
    {"guardrail_intervened", "error", 1, "content filter"},
    {"schema_enforcement_failed", "error", 1 + 3, "(schema_enforcement_failed)"},
    {"network_error", "error", 1 + 10, "(network_error)"},
    {"upstream_timeout", "error", 1 + 10, "(upstream_timeout)"},
    {"stopped_for_tea", "ok", 1,
     "1 output ended for a reason that assay does not know, such as 'stopped_for_tea'"},
};

static void end_with(struct fake_call *call, void *answer) {
    fake_answer(call, *(struct fake_answer *)answer);
}

static void assert_outcome(const char *command, const char *status, const char *said) {
    g_autoptr(outcome) result = shell("rm -rf results; %s --json", command);
    ck_assert_msg(result->status == (g_str_equal(status, "error") ? 3 : 0), "%s: %s", command,
                  result->err);
    g_autoptr(json_t) summary = json_loads(result->out, 0, NULL);
    assert_json_at(json_at(summary, "counts"), status, "1");
    if (said)
        assert_contains(result->err, said);
    else
        ck_assert_ptr_null(strstr(result->err, "reason"));
}

static void assert_outcome_everywhere(struct fake_answer answer, const char *status,
                                      size_t requests, const char *said) {
    write_sums(1, 0, "");
    g_autoptr(fake_server) server = fake_server_start(end_with, &answer, true);
    static const char *const ways[] = {"", "--stream", "--api anthropic",
                                       "--api anthropic --stream"};
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        g_autofree char *command = fake_command(server, "sums.yaml", ways[i]);
        assert_outcome(command, status, said);
        ck_assert_uint_eq(fake_request_count(server), requests);
    }
    static const char *const files[] = {
        "{'id':'q0','output':'TEXT','finish_reason':'WORD'}",
        "{'id':'q0','output':'TEXT','finish_reason':{'type':'WORD'}}",
        "{'custom_id':'q0','response':{'body':{'choices':[{'message':{'content':'TEXT'},"
        "'finish_reason':'WORD'}]}}}",
        "{'custom_id':'q0','result':{'type':'succeeded','message':{'content':[{'type':'text',"
        "'text':'TEXT'}],'stop_reason':'WORD'}}}",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autoptr(GString) line = g_string_new(files[i]);
        g_string_replace(line, "TEXT", answer.text, 1);
        g_string_replace(line, "WORD", answer.finish_reason, 1);
        write_json("saved.jsonl", line->str);
        assert_outcome("assay run sums.yaml --outputs saved.jsonl", status, said);
    }
}

START_TEST(a_reason_means_the_same_everywhere) {
    assert_outcome_everywhere((struct fake_answer){"1", reasons[_i].word}, reasons[_i].status,
                              reasons[_i].requests, reasons[_i].said);
}
END_TEST

START_TEST(an_unknown_reason_with_no_text_is_no_answer) {
    assert_outcome_everywhere((struct fake_answer){"", "OTHER"}, "error", 1 + 3, "(OTHER)");
}
END_TEST

START_TEST(a_stored_failure_is_an_error_when_scored_again_and_is_asked_for_again) {
    write_sums(4, 0, "");
    g_autoptr(fake_server) server =
        fake_server_start(fake_model_handle, &(struct fake_model){0}, true);
    json_decref(fake_run(server, "sums.yaml", ""));
    ck_assert_uint_eq(fake_request_count(server), 4);
    /* As release 0.1.0 would have stored it. */
    outcome_free(shell("sed -i '2s/_reason\":\"stop/_reason\":\"network_error/' "
                       "results/*/*/outputs.jsonl"));
    assert_fails("assay run sums.yaml --outputs results/sums/*/ -o again", 3, "(network_error)");
    g_autoptr(json_t) summary = fake_run(server, "sums.yaml", "--resume");
    ck_assert_uint_eq(fake_request_count(server), 1);
    assert_json_at(summary, "metrics.exact_match.value", "0.75");
}
END_TEST

START_TEST(a_judges_reason_counts_too) {
    write_sums(1, 0, "judge: {rubric: \"{{output}}\", scale: [0, 1]}\nmetrics: [judge_score]");
    write_file("saved.txt", "1\n");
    struct fake_answer answer = {"Verdict: 1", _i ? "network_error" : "stopped_for_tea"};
    g_autoptr(fake_server) server = fake_server_start(end_with, &answer, false);
    g_autofree char *command =
        g_strdup_printf("assay run sums.yaml --outputs saved.txt "
                        "--max-retries 0 --judge-model j --judge-base-url %s",
                        fake_server_url(server));
    assert_outcome(command, _i ? "error" : "ok", answer.finish_reason);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_judges_reason_counts_too, 0, 2);
    tcase_add_loop_test(tests, a_reason_means_the_same_everywhere, 0, G_N_ELEMENTS(reasons));
    tcase_add_test(tests, an_unknown_reason_with_no_text_is_no_answer);
    tcase_add_test(tests, a_stored_failure_is_an_error_when_scored_again_and_is_asked_for_again);
}
