/* Prices, --max-cost, and the totals of --dry-run. */
#include "model/cost/price.h"
#include "support/fake_task.h"

#include <math.h>

/* With these, a reply of `billed` costs 100 x 0.001 + 10 x 0.01 = 0.2. */
#define PRICES "--input-price 1000 --output-price 10000 "

/* Answers "1", with the usage that its context spells, or none. */
static void billed(struct fake_call *call, void *usage) {
    g_autoptr(json_t) reply =
        quoted_json("{'choices':[{'message':{'content':'1'},'finish_reason':'stop'}],"
                    "'content':[{'type':'text','text':'1'}],'stop_reason':'end_turn'}");
    json_object_del(reply, strstr(call->path, "messages") ? "choices" : "content");
    if (usage)
        json_object_set_new(reply, "usage", quoted_json(usage));
    fake_send_json(call, 200, g_steal_pointer(&reply));
}

static char plain_usage[] = "{'prompt_tokens':100,'completion_tokens':10}";

static const struct {
    const char *usage, *options;
    double cost;
} bills[] = {
    {"{'prompt_tokens':100,'completion_tokens':10,'prompt_tokens_details':{'cached_tokens':80}}",
     "", 0.2},
    /* 20 x 0.001 + 80 x 0.0001 + 0.1 */
    {"{'prompt_tokens':100,'completion_tokens':10,'prompt_tokens_details':{'cached_tokens':80}}",
     "--cached-input-price 100", 0.128},
    {"{'prompt_tokens':100,'completion_tokens':10,'prompt_cache_hit_tokens':80}",
     "--cached-input-price 100", 0.128},
    {"{'prompt_tokens':100,'completion_tokens':10,'cached_tokens':80}", "--cached-input-price 100",
     0.128},
    /* 20 x 0.001 + 40 x 0.00125 + 40 x 0.0001 + 0.1 */
    {"{'prompt_tokens':100,'completion_tokens':10,"
     "'prompt_tokens_details':{'cached_tokens':40,'cache_write_tokens':40}}",
     "--cached-input-price 100", 0.174},
    {"{'input_tokens':100,'output_tokens':10,"
     "'input_tokens_details':{'cached_tokens':40,'cache_write_tokens':40}}",
     "--cached-input-price 100", 0.174},
    {"{'prompt_tokens':100,'completion_tokens':10,'cache_creation_input_tokens':40,"
     "'cache_read_input_tokens':40,"
     "'prompt_tokens_details':{'cached_tokens':40,'cache_write_tokens':40}}",
     "--cached-input-price 100", 0.174},
    {"{'input_tokens':20,'output_tokens':10,'cache_creation_input_tokens':40,"
     "'cache_read_input_tokens':40}",
     "--cached-input-price 100 --api anthropic", 0.174},
};

START_TEST(cached_input_has_its_own_price) {
    g_autoptr(fake_server) server = fake_server_start(billed, (void *)bills[_i].usage, false);
    write_sums(1, 0, "");
    g_autofree char *options = g_strconcat(PRICES, bills[_i].options, NULL);
    g_autoptr(json_t) result = fake_run(server, "sums.yaml", options);
    ck_assert_double_eq_tol(number_at(result, "usage.cost"), bills[_i].cost, 1e-12);
}

static const char *const paces[] = {"--concurrency 1", "--concurrency 64 --max-tokens 10",
                                    "--concurrency 64 --extra-body '{\"max_tokens\": null}'"};

START_TEST(a_run_stops_within_its_limit_and_resumes) {
    g_autoptr(fake_server) server = fake_server_start(billed, plain_usage, true);
    write_sums(30, 90, "");
    g_autofree char *options = g_strconcat(PRICES "--max-cost 2.5 ", paces[_i], NULL);
    for (int round = 0; round < 2; round++) {
        fake_run_fails(server, "sums.yaml", options, 3, "stopped after spending 2.4000");
        ck_assert_uint_eq(fake_request_count(server), 12);
    }
    g_autoptr(json_t) result = fake_run(server, "sums.yaml", options);
    ck_assert_uint_eq(fake_request_count(server), 6);
    ck_assert_double_eq_tol(number_at(result, "usage.cost"), 6, 1e-9);
}

/* Its prompts have a few tokens, and are billed as 100. */
START_TEST(a_limit_holds_when_the_server_adds_to_the_prompt) {
    g_autoptr(fake_server) server = fake_server_start(billed, plain_usage, true);
    write_sums(60, 0, "");
    fake_run_fails(server, "sums.yaml",
                   "--input-price 1000 --output-price 0 --max-cost 1.25 --concurrency 64", 3,
                   "stopped after spending 1.2000");
    ck_assert_uint_eq(fake_request_count(server), 12);
}

START_TEST(one_limit_covers_every_task_and_the_judge) {
    g_autoptr(fake_server) server = fake_server_start(billed, plain_usage, true);
    write_sums(4, 90, "");
    write_file("judged.yaml",
               "name: judged\ndata: sums.jsonl\nprompt: 'so so so so so {{sum}}'\n"
               "judge: {rubric: 'Right? {{output}}', scale: [1, 5]}\nmetrics: [judge_score]\n");
    fake_run_fails(server, "sums.yaml judged.yaml", PRICES "--max-cost 2.1 --judge-model j", 2,
                   "needs the prices of j");
    ck_assert_uint_eq(fake_request_count(server), 0);
    fake_run_fails(server, "sums.yaml judged.yaml",
                   PRICES "--max-cost 2.1 --judge-model j --judge-input-price 1000 "
                          "--judge-output-price 10000",
                   3, "--max-cost 2.1");
    ck_assert_uint_eq(fake_request_count(server), 10);
}

START_TEST(a_limit_holds_without_counts_and_is_refused_without_prices) {
    g_autoptr(fake_server) server = fake_server_start(billed, NULL, true);
    write_sums(30, 90, "");
    fake_run_fails(server, "sums.yaml", "--max-cost 1 --input-price 1", 2, "--output-price");
    fake_run_fails(server, "sums.yaml", "--cached-input-price 1", 2, "needs --input-price");
    fake_run_fails(server, "sums.yaml", PRICES "--max-cost 0.001", 3, "spending 0.0000");
    ck_assert_uint_eq(fake_request_count(server), 0);
    fake_run_fails(server, "sums.yaml", PRICES "--max-cost 1", 3, "goes by estimates");
    ck_assert_uint_lt(fake_request_count(server), 11); /* each has over 90 words, at 0.001 each */
}

START_TEST(an_estimate_of_a_reply_keeps_to_its_token_limit) {
    g_autoptr(fake_server) server = fake_server_start(billed, NULL, true);
    write_sums(30, 0, "");
    fake_run_fails(server, "sums.yaml",
                   "--input-price 0 --output-price 100000 --max-tokens 1 --max-cost 1.05", 3,
                   "stopped after spending 1.0000");
    ck_assert_uint_eq(fake_request_count(server), 10);
}

/* New: what a dry run says beside its requests. */
static char *forecast(fake_server *server, const char *tasks, const char *options) {
    g_autofree char *command = fake_command(server, tasks, options);
    fake_request_count(server);
    g_autoptr(outcome) done = shell("%s --dry-run", command);
    ck_assert_msg(done->status == 0, "%s", done->err);
    ck_assert_uint_eq(fake_request_count(server), 0);
    return g_steal_pointer(&done->err);
}

START_TEST(a_dry_run_totals_what_is_left_to_ask) {
    g_autoptr(fake_server) server = fake_server_start(billed, plain_usage, true);
    write_sums(30, 90, "");
#define OPTIONS "--max-tokens 50 --input-price 0 --output-price 10000 "
    g_autofree char *fresh = forecast(server, "sums.yaml", OPTIONS);
    assert_contains(fresh, "30 requests");
    assert_contains(fresh, "at most 1500 out; cost 0.0000 to 15.0000");
    ck_assert(!g_file_test("results", G_FILE_TEST_EXISTS));

    json_decref(fake_run(server, "sums.yaml", OPTIONS "--sample 10"));
    g_autofree char *afresh = forecast(server, "sums.yaml", OPTIONS);
    assert_contains(afresh, "30 requests");
    assert_contains(afresh, "--resume would reuse 10");
    g_autofree char *rest = forecast(server, "sums.yaml", OPTIONS "--resume");
    assert_contains(rest, "20 requests");
    assert_contains(rest, "10 replies reused from results/sums/m");
    assert_contains(rest, "200 tokens out; cost 2.0000");

    write_file("turns.yaml", "name: turns\ndata: t.jsonl\nturns: turns\nmetrics: [exact_match]\n");
    write_json("t.jsonl", "{'turns':['a','b','c'],'reference':'1'}\n");
    g_autofree char *both = forecast(server, "sums.yaml turns.yaml", OPTIONS "--resume");
    assert_contains(both, "all 2 runs would take 23 requests");
    assert_contains(both, "at most 1150 out");
}

/* The counts are those of GPT-2's tokeniser. */
static const struct {
    const char *text;
    double tokens;
} texts[] = {
    {"The committee met on Tuesday to discuss the new budget, but it could not agree on how much "
     "should be spent on roads and how much on schools.",
     30},
    {"A baker sells 48 rolls at $1.25 each and 17 loaves at $3.40 each. How much does she take in?",
     29},
};

START_TEST(tokens_are_estimated_within_a_fifth) {
    g_autoptr(json_t) body = json_pack("{ss ss}", "model", "m", "prompt", texts[_i].text);
    ck_assert_double_eq_tol(estimate_tokens(body) / texts[_i].tokens, 1, 0.2);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, cached_input_has_its_own_price, 0, G_N_ELEMENTS(bills));
    tcase_add_loop_test(tests, a_run_stops_within_its_limit_and_resumes, 0, G_N_ELEMENTS(paces));
    tcase_add_test(tests, a_limit_holds_when_the_server_adds_to_the_prompt);
    tcase_add_test(tests, one_limit_covers_every_task_and_the_judge);
    tcase_add_test(tests, a_limit_holds_without_counts_and_is_refused_without_prices);
    tcase_add_test(tests, an_estimate_of_a_reply_keeps_to_its_token_limit);
    tcase_add_test(tests, a_dry_run_totals_what_is_left_to_ask);
    tcase_add_loop_test(tests, tokens_are_estimated_within_a_fifth, 0, G_N_ELEMENTS(texts));
}
