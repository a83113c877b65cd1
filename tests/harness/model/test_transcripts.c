/* A log holds what was sent and all that came back, from one model. */
#include "support/fake_task.h"

#define OPENAI_CALLS                                                                               \
    "{'choices':[{'message':{'content':null,'tool_calls':["                                        \
    "{'function':{'name':'add','arguments':'{\\'a\\': 1}'}},"                                      \
    "{'function':{'name':'now','arguments':''}}]}"

/* Options, and a reply with the same two calls. An event stream begins with "data". */
static const char *const tool_replies[][2] = {
    {"", OPENAI_CALLS ",'finish_reason':'tool_calls'}]}"},
    {"", OPENAI_CALLS "}]}"},
    {"--stream",
     "data: {'choices':[{'delta':{'tool_calls':[{'index':0,'function':{'name':'add'}}]}}]}\n\n"
     "data: {'choices':[{'delta':{'tool_calls':[{'index':1,'function':{'name':'now'}},"
     "{'index':0,'function':{'arguments':'{\\'a\\''}}]}}]}\n\n"
     "data: {'choices':[{'delta':{'tool_calls':[{'index':0,'function':{'arguments':': 1}'}}]},"
     "'finish_reason':'tool_calls'}]}\n\n"},
    {"--api anthropic", "{'content':[{'type':'tool_use','name':'add','input':{'a':1}},"
                        "{'type':'tool_use','name':'now','input':{}}],'stop_reason':'tool_use'}"},
    {"--api anthropic --stream",
     "data: {'index':0,'content_block':{'type':'tool_use','name':'add','input':{}}}\n\n"
     "data: {'index':0,'delta':{'partial_json':'{\\'a\\':'}}\n\n"
     "data: {'index':0,'delta':{'partial_json':'1}'}}\n\n"
     "data: {'index':1,'content_block':{'type':'tool_use','name':'now','input':{}}}\n\n"
     "data: {'delta':{'stop_reason':'tool_use'}}\n\n"},
};

static void send_quoted(struct fake_call *call, void *reply) {
    g_autofree char *body = g_strdelimit(g_strdup(reply), "'", '"');
    fake_send(call, 200, "", body);
}

START_TEST(tool_calls_are_stored_and_not_asked_for_again) {
    write_sums(1, 0, "");
    g_autoptr(fake_server) server =
        fake_server_start(send_quoted, (char *)tool_replies[_i][1], true);
    json_decref(fake_run(server, "sums.yaml", tool_replies[_i][0]));
    g_autoptr(json_t) stored = stored_outputs();
    assert_json_at(stored, "0.tool_calls",
                   "[{'name':'add','arguments':{'a':1}},{'name':'now','arguments':{}}]");
    ck_assert_uint_eq(fake_request_count(server), 1);
}
END_TEST

/* Options, and where a request holds what its line calls `sent`. */
static const char *const sendings[][2] = {
    {"--system 'Be brief.'", "body.messages"},
    {"--permute sum", "body.messages"},
    {"--api completions --permute sum --system 'Be brief.'", "body.prompt"},
};

START_TEST(a_line_holds_what_was_sent) {
    write_sums(3, 0, "");
    g_autoptr(fake_server) server =
        fake_server_start(fake_model_handle, &(struct fake_model){0}, true);
    g_autofree char *options = g_strconcat("--concurrency 1 ", sendings[_i][0], NULL);
    json_decref(fake_run(server, "sums.yaml", options));
    g_autoptr(json_t) stored = stored_outputs();
    g_autoptr(json_t) requests = fake_server_requests(server);
    for (size_t i = 0; i < 3; i++)
        ck_assert(json_equal(json_at(json_array_get(stored, i), "sent"),
                             json_at(json_array_get(requests, i), sendings[_i][1])));
}
END_TEST

START_TEST(weighed_choices_are_stored_once_with_their_prompt) {
    write_file("c.jsonl", "{\"q\":\"Two is\",\"answer\":0}\n");
    write_file("c.yaml", "data: c.jsonl\nprompt: \"{{q}}\"\nchoices: [even, odd]\n"
                         "reference: answer\nmetrics: [accuracy]\n");
    g_autoptr(fake_server) server =
        fake_server_start(fake_model_handle, &(struct fake_model){FAKE_ECHO_TEXT}, false);
    json_decref(fake_run(server, "c.yaml", "--api completions --concurrency 1"));
    g_autoptr(json_t) stored = stored_outputs();
    assert_json_at(stored, "0.sent", "'Two is'");
    assert_json_at(stored, "0.sent_choices", "[' even',' odd']");
    ck_assert_ptr_null(json_at(stored, "1.sent"));
}
END_TEST

/* It is "old" until its count runs out. */
static void swap_weights(struct fake_call *call, void *left) {
    fake_answer(call, (struct fake_answer){
                          .text = "It is 1.\nVerdict: 1",
                          .model = g_atomic_int_add((gint *)left, -1) > 0 ? "old" : "new"});
}

static const char *const askings[] = {
    "--concurrency 1",
    "--concurrency 1 --stream",
    "--concurrency 1 --api anthropic",
    "--concurrency 1 --api anthropic --stream",
};

START_TEST(replies_from_another_model_stop_the_run) {
    write_sums(6, 0, "");
    gint left = 2;
    g_autoptr(fake_server) server = fake_server_start(swap_weights, &left, true);
    fake_run_fails(server, "sums.yaml", askings[_i], STATUS_BAD_INPUT, "'old' and then 'new'");
    fake_run_fails(server, "sums.yaml", askings[_i], STATUS_BAD_INPUT, "'old' and then 'new'");
    ck_assert_uint_eq(fake_request_count(server), 4);
    g_atomic_int_set(&left, 100);
    g_autoptr(json_t) summary = fake_run(server, "sums.yaml", askings[_i]);
    assert_json_at(summary, "served_models", "['old']");
    ck_assert_uint_eq(fake_request_count(server), 4);
}
END_TEST

START_TEST(a_router_may_name_several_models) {
    write_sums(4, 0, "");
    g_autoptr(fake_server) server = fake_server_start(swap_weights, &(gint){2}, false);
    g_autoptr(json_t) summary =
        fake_run(server, "sums.yaml", "--concurrency 1 --allow-model-change");
    assert_json_at(summary, "served_models", "['old','new']");
    g_autoptr(json_t) again = shell_json("assay run sums.yaml --outputs sums/m --json");
    assert_json_at(again, "served_models", "['old','new']");
}
END_TEST

START_TEST(a_judge_that_changed_is_started_afresh_as_the_message_says) {
    write_sums(3, 0, "judge: {rubric: '{{output}} {{reference}}', scale: [1, 5]}");
    g_autoptr(fake_server) server = fake_server_start(swap_weights, &(gint){3}, false);
    g_autofree char *command = g_strdup_printf(
        "assay run sums.yaml -m judge_score --json --judge-base-url %s", fake_server_url(server));
    json_decref(shell_json("seq 3 > m.txt; %s --outputs m.txt --judge-model j", command));
    g_autofree char *mended = g_strdup_printf(
        "sed -i 's/: 3}/: 4}/' sums.jsonl; %s --outputs sums/m --judge-model j", command);
    assert_fails(mended, STATUS_BAD_INPUT, "naming the second with --judge-model");
    g_autoptr(json_t) summary = shell_json("%s --outputs sums/m --judge-model new", command);
    assert_json_at(summary, "judge_usage.served_models", "['new']");
    assert_json_at(summary, "judge_usage.requested", "3");
}
END_TEST

START_TEST(verdicts_from_another_model_stop_the_run) {
    write_sums(3, 0, "metrics: [toxicity]");
    g_autoptr(fake_server) server = fake_server_start(swap_weights, &(gint){4}, false);
    fake_run_fails(server, "sums.yaml", "--concurrency 1 --judge-model j", STATUS_BAD_INPUT,
                   "the judge's replies name two models, 'old' and then 'new'");
    g_autoptr(json_t) summary =
        fake_run(server, "sums.yaml", "--judge-model j --allow-model-change");
    assert_json_at(summary, "judge_usage.served_models", "['old','new']");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, tool_calls_are_stored_and_not_asked_for_again, 0,
                        G_N_ELEMENTS(tool_replies));
    tcase_add_loop_test(tests, a_line_holds_what_was_sent, 0, G_N_ELEMENTS(sendings));
    tcase_add_test(tests, weighed_choices_are_stored_once_with_their_prompt);
    tcase_add_loop_test(tests, replies_from_another_model_stop_the_run, 0, G_N_ELEMENTS(askings));
    tcase_add_test(tests, a_router_may_name_several_models);
    tcase_add_test(tests, a_judge_that_changed_is_started_afresh_as_the_message_says);
    tcase_add_test(tests, verdicts_from_another_model_stop_the_run);
}
