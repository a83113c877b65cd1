/* What is sent, in each dialect, and what is refused before anything is. */
#include "support/fake_task.h"

#define RUN "assay run sums.yaml --model m "
#define DRY_RUN RUN "--dry-run --base-url http://127.0.0.1:1/v1 "

static const char *const bodies[][2] = {
    {"", "{'model':'m','messages':[{'role':'user','content':'0 + 1 ='}],'max_tokens':20,"
         "'temperature':0}"},
    {"--system Hi --top-p 0.9 --seed 7 --temperature 0.5 --max-tokens 3 --stream",
     "{'model':'m','messages':[{'role':'system','content':'Hi'},{'role':'user','content':'0 + 1 "
     "='}],"
     "'max_tokens':3,'temperature':0.5,'top_p':0.9,'seed':7,'stream':true,"
     "'stream_options':{'include_usage':true}}"},
    {"--api completions",
     "{'model':'m','prompt':'0 + 1 =','max_tokens':20,'temperature':0,'stop':['\\nQuestion:']}"},
    {"--api completions --stop '\\n' --stop b --stop '\\\\n' --stop d --stop e "
     "--extra-body '{\"temperature\": null, \"top_k\": 1}' --max-tokens-field n_predict",
     "{'model':'m','prompt':'0 + 1 =','n_predict':20,'stop':['\\n','b','\\\\n','d'],'top_k':1}"},
    {"--api completions --reasoning-tokens 100",
     "{'model':'m','prompt':'0 + 1 =','max_tokens':120,'temperature':0}"},
    {"--api anthropic --system Hi --seed 1",
     "{'model':'m','system':'Hi','messages':[{'role':'user','content':'0 + 1 ='}],'max_tokens':20,"
     "'temperature':0}"},
    {"--api anthropic --extra-body '{\"thinking\":{\"type\":\"enabled\",\"budget_tokens\":2000}}'",
     "{'model':'m','messages':[{'role':'user','content':'0 + 1 ='}],'max_tokens':2020,"
     "'temperature':0,'thinking':{'type':'enabled','budget_tokens':2000}}"},
};

START_TEST(the_server_gets_what_a_dry_run_shows) {
    write_sums(1, 0, "");
    g_autoptr(fake_server) server =
        fake_server_start(fake_model_handle, &(struct fake_model){0}, true);
    g_autofree char *command = fake_command(server, "sums.yaml", bodies[_i][0]);
    g_autoptr(json_t) shown = shell_json("%s --dry-run", command);
    assert_json_at(shown, "body", bodies[_i][1]);
    g_autoptr(json_t) summary = shell_json("%s --json", command);
    assert_json_at(summary, "metrics.exact_match.value", "1");
    g_autoptr(json_t) requests = fake_server_requests(server);
    ck_assert_uint_eq(json_array_size(requests), 1);
    assert_json_at(requests, "0.body", bodies[_i][1]);
}
END_TEST

static const char *const addresses[][3] = {
    {"chat", "http://h:1", "'http://h:1/v1/chat/completions'"},
    {"chat", "https://h/api/v1/", "'https://h/api/v1/chat/completions'"},
    {"completions", "http://h/v1/chat/completions", "'http://h/v1/completions'"},
    {"chat", "https://h/openai/deployments/d?api-version=2024-10-21",
     "'https://h/openai/deployments/d/chat/completions?api-version=2024-10-21'"},
    {"anthropic", "https://h", "'https://h/v1/messages'"},
    {"anthropic", "https://h/x/v1", "'https://h/x/v1/messages'"},
    {"chat", "http://me:pass@[::1]:2/v1?key=abc",
     "'http://[::1]:2/v1/chat/completions?key=[hidden]'"},
};

START_TEST(an_address_is_completed) {
    write_sums(1, 0, "");
    g_autoptr(json_t) shown =
        shell_json(RUN "--dry-run --api %s --base-url '%s'", addresses[_i][0], addresses[_i][1]);
    assert_json_at(shown, "url", addresses[_i][2]);
}
END_TEST

static const char *const refusals[][2] = {
    {RUN "--base-url localhost:8000", "http:// or https://"},
    {RUN "--base-url file:///dev/null", "http:// or https://"},
    {DRY_RUN "--api chats", "'chat'"},
    {DRY_RUN "--n-samples 2 --temperature 0", "would all be the same"},
    {DRY_RUN "--seed 1.5", "whole number"},
    {"assay run perplexity --data sums.jsonl --text-field sum --model m "
     "--base-url http://127.0.0.1:1 --window 4 --stride 5",
     "would skip tokens"},
    {DRY_RUN "--header 'no colon'", "NAME: VALUE"},
    {DRY_RUN "--header \"$(printf 'A: b\\r\\nC: d')\"", "on one line"},
    {DRY_RUN "--api-key-env NO_SUCH_KEY", "NO_SUCH_KEY is not set"},
    {DRY_RUN "--extra-body '[1]'", "must be a JSON object"},
    {DRY_RUN "--extra-body '{\"n\": 4}'", "use --n-samples"},
    {DRY_RUN "--extra-body @absent.json", "absent.json"},
    {DRY_RUN "--api json", "needs --body-template"},
    {DRY_RUN "--reply-path a", "need --api json"},
    {DRY_RUN "--api json --reply-path a --body-template '{\"q\": [\"{{nope}}\"]}'", "nope"},
    {"assay run perplexity --data sums.jsonl --text-field sum --model m --write-batch b",
     "--write-batch needs"},
};

START_TEST(bad_options_are_refused) {
    write_sums(1, 0, "");
    assert_fails(refusals[_i][0], 2, refusals[_i][1]);
}
END_TEST

START_TEST(a_bad_generation_section_is_located) {
    static const char *const cases[][2] = {
        {"generation: {max_token: 5}", "max_tokens"},
        {"generation: {top_p: 2}", "sums.yaml:6"},
        {"generation: {stop: [1]}", "put it in quotes"},
        {"generation: {n_samples: 3, temperature: 0}", "would all be the same"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_sums(1, 0, cases[i][0]);
        assert_fails(DRY_RUN, 2, cases[i][1]);
    }
}
END_TEST

START_TEST(separate_samples_have_their_own_seeds) {
    write_sums(1, 0, "");
    g_autoptr(json_t) second =
        shell_json(DRY_RUN "--n-samples 3 --seed 10 --extra-body '{\"n\": null}' | sed -n 2p");
    assert_json_at(second, "body.temperature", "0.8");
    assert_json_at(second, "body.seed", "11");
    ck_assert(!json_at(second, "body.n"));
}
END_TEST

START_TEST(stops_for_a_bare_prompt_leave_a_chat_answer_whole) {
    write_sums(1, 0, "chat_prompt: \"{{sum}}?\"");
    g_autoptr(fake_server) server =
        fake_server_start(fake_model_handle, &(struct fake_model){0}, false);
    json_decref(fake_run(server, "sums.yaml", ""));
    g_autoptr(json_t) stored = stored_outputs();
    assert_json_at(stored, "0.prediction", "'It is 1.\\nQuestion: 0'");
}
END_TEST

static void retrieve(struct fake_call *call, void *unused G_GNUC_UNUSED) {
    fake_send_json(call, 200, quoted_json("{'hits':[{'id':'d9'},{'id':'d1'}]}"));
}

START_TEST(a_retriever_is_asked_in_its_own_shape) {
    write_file("q.jsonl", "{\"query\": \"a \\\"b\\\"\", \"k\": 2, \"relevant\": [\"d1\"]}\n");
    write_file("q.yaml", "name: q\ndata: q.jsonl\nprompt: \"{{query}}\"\nmetrics: [mrr]\n");
    write_file("body.json", "{\"text\": \"find {{prompt}}\", \"top\": {\"k\": \"{{k}}\"}}");
    g_autoptr(fake_server) server = fake_server_start(retrieve, NULL, true);
    g_autoptr(json_t) summary = fake_run(
        server, "q.yaml", "--api json --body-template @body.json --reply-path 'hits.*.id'");
    assert_json_at(summary, "metrics.mrr.value", "0.5");
    g_autoptr(json_t) requests = fake_server_requests(server);
    assert_json_at(requests, "0.body", "{'text':'find a \\'b\\'','top':{'k':2}}");
}
END_TEST

static void reply_in_both_dialects(struct fake_call *call, void *context G_GNUC_UNUSED) {
    fake_send_json(call, 200,
                   json_pack("{s[{ss s{ss}}]}", "choices", "text", "a", "message", "content", "a"));
}

START_TEST(prompts_that_show_different_fields_have_a_board_each) {
    g_autoptr(fake_server) server = fake_server_start(reply_in_both_dialects, NULL, true);
    write_file("q.jsonl", "{\"long\": \"l\", \"short\": \"s\", \"reference\": \"a\"}\n");
    write_file("q.yaml", _i ? "data: q.jsonl\nprompt: '{{long}}'\nchat_prompt: 'Do {{short}}'\n"
                            : "data: q.jsonl\nprompt: '{{long}}'\nchat_prompt: 'Do {{long}}'\n");
    json_decref(fake_run(server, "q.yaml", "-m exact_match --name tuned"));
    json_decref(fake_run(server, "q.yaml", "-m exact_match --name base --api completions"));
    g_autoptr(json_t) ranked =
        shell_json("assay run q.yaml -m exact_match --outputs q/base --name again >/dev/null && "
                   "assay leaderboard --format json");
    ck_assert_uint_eq(json_array_size(json_at(ranked, "boards")), _i ? 2 : 1);
    ck_assert_uint_eq(json_array_size(json_at(ranked, "boards.0.entries")), _i ? 2 : 3);
}
END_TEST

START_TEST(batches_are_in_each_providers_form) {
    write_sums(2, 0, "generation: {max_tokens: 20, stop: [\"\\n\", Q]}");
    g_autoptr(json_t) openai = shell_json(RUN "--write-batch b.jsonl && cat b.jsonl");
    assert_json_at(openai, "url", "'/v1/chat/completions'");
    assert_json_at(openai, "body.stop", "['\\n','Q']");
    g_autoptr(json_t) anthropic =
        shell_json(RUN "--api anthropic --write-batch b.json && cat b.json");
    assert_json_at(anthropic, "requests.1.params",
                   "{'model':'m','messages':[{'role':'user','content':'1 + 1 ='}],'max_tokens':20,"
                   "'temperature':0,'stop_sequences':['Q']}");
    g_autoptr(json_t) thinker =
        shell_json("assay run sums.yaml --model o3-mini --write-batch b.jsonl && cat b.jsonl");
    assert_json_at(thinker, "body",
                   "{'model':'o3-mini','messages':[{'role':'user','content':'0 + 1 ='}],"
                   "'max_completion_tokens':16404}");
}
END_TEST

START_TEST(a_batchs_results_join_its_items) {
    write_sums(2, 0, "");
    g_autoptr(json_t) summary = shell_json(
        RUN
        "--write-batch b.jsonl && tac b.jsonl | sed 's/\"method.*/\"response\":{\"status_code\":"
        "200,\"body\":{\"choices\":[{\"message\":{\"content\":\"2\"}}]}}}/' > out.jsonl && "
        "assay run sums.yaml --outputs out.jsonl --json");
    assert_json_at(summary, "metrics.exact_match.value", "0.5");
}
END_TEST

static const char *const doomed[][2] = {
    {"metrics: [acc_norm, accuracy]\nchoices: [a, b]\nprompt: \"{{sum}}\"", "--api completions"},
    {"metrics: [pass@4]\nprompt: \"{{sum}}\"", "at least 4 samples"},
    {"metrics: [exact_match]\nprompt: \"{{nowhere}}\"", "nowhere"},
};

START_TEST(a_later_task_that_cannot_be_ranked_is_refused_before_any_request) {
    write_sums(1, 0, "");
    g_autofree char *task = g_strconcat("name: later\ndata: sums.jsonl\n", doomed[_i][0], NULL);
    write_file("later.yaml", task);
    g_autoptr(fake_server) server =
        fake_server_start(fake_model_handle, &(struct fake_model){0}, true);
    fake_run_fails(server, "later.yaml", "", 2, doomed[_i][1]);
    fake_run_fails(server, "sums.yaml later.yaml", "", 2, doomed[_i][1]);
    ck_assert_uint_eq(fake_request_count(server), 0);
}
END_TEST

START_TEST(acc_norm_ranks_only_by_likelihood) {
    write_sums(1, 0, "");
    write_file("pick.yaml", "name: pick\ndata: sums.jsonl\nprompt: \"{{sum}}\"\nchoices: [a, b]\n"
                            "metrics: [acc_norm, accuracy]\n");
    assert_fails("assay run pick.yaml --model m --write-batch b.jsonl", 2, "put accuracy first");
    g_autoptr(fake_server) server =
        fake_server_start(fake_model_handle, &(struct fake_model){FAKE_ECHO_IDS}, false);
    g_autoptr(json_t) weighed = fake_run(server, "pick.yaml", "--api completions");
    ck_assert(json_is_number(json_at(weighed, "metrics.acc_norm.value")));
    g_autoptr(json_t) generated = fake_run(server, "pick.yaml", "-m accuracy,acc_norm");
    assert_json_at(generated, "metrics.acc_norm.value", "null");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_later_task_that_cannot_be_ranked_is_refused_before_any_request, 0,
                        G_N_ELEMENTS(doomed));
    tcase_add_test(tests, acc_norm_ranks_only_by_likelihood);
    tcase_add_loop_test(tests, the_server_gets_what_a_dry_run_shows, 0, G_N_ELEMENTS(bodies));
    tcase_add_loop_test(tests, an_address_is_completed, 0, G_N_ELEMENTS(addresses));
    tcase_add_loop_test(tests, bad_options_are_refused, 0, G_N_ELEMENTS(refusals));
    tcase_add_test(tests, a_bad_generation_section_is_located);
    tcase_add_test(tests, separate_samples_have_their_own_seeds);
    tcase_add_test(tests, stops_for_a_bare_prompt_leave_a_chat_answer_whole);
    tcase_add_test(tests, a_retriever_is_asked_in_its_own_shape);
    tcase_add_loop_test(tests, prompts_that_show_different_fields_have_a_board_each, 0, 2);
    tcase_add_test(tests, batches_are_in_each_providers_form);
    tcase_add_test(tests, a_batchs_results_join_its_items);
}
