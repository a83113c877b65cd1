/* lm-eval: tasks, with stand_in/lm_eval.py for the package. The figures are worked out by hand. */
#include "support/fake_task.h"

#include <math.h>

/* The fake model answers 2, 3, 5 and 5, so the third is out by one. */
#define DOCS "'docs': [[1, 1], [2, 1], [3, 1], [4, 1]]"
#define TEXT "--api completions "

static struct fake_model model;
static const char *_Atomic refused; /* a prompt that the server will not answer */
static fake_server *server;

static void handle(struct fake_call *call, void *context) {
    const char *unwanted = refused;
    if (unwanted && strstr(fake_prompt(call), unwanted))
        fake_send(call, 400, "", "{\"error\": {\"message\": \"no\"}}");
    else
        fake_model_handle(call, context);
}

static void set_up(void) {
    g_setenv("PYTHONPATH", SOURCE_DIR "/tests/harness/run/stand_in", true);
    write_json("tasks.json", "{'sums': {" DOCS "}}");
    model = (struct fake_model){FAKE_ECHO_IDS};
    refused = NULL;
    server = fake_server_start(handle, &model, true);
}

static void tear_down(void) {
    fake_server_stop(server);
}

static double value_of(const json_t *scored, const char *metric, const char *key) {
    return number_at(json_object_get(json_at(scored, "metrics"), metric), key);
}

START_TEST(every_metric_and_filter_has_the_tools_value) {
    write_json("tasks.json", "{'sums': {'filters': ['none', 'cut'], " DOCS "}}");
    g_autoptr(json_t) summary = fake_run(server, "lm-eval:sums", "");
    assert_json_at(summary, "task", "'lm-eval:sums'");
    ck_assert(value_of(summary, "exact_match", "value") == 0.75);
    ck_assert_double_eq_tol(value_of(summary, "exact_match", "stderr"), 0.25, 1e-12);
    ck_assert(value_of(summary, "exact_match.cut", "value") == 0);
    ck_assert(value_of(summary, "off.cut", "value") == 3.5);
    assert_json_at(summary, "metrics.off.lower_is_better", "true");
    /* A median is no mean of items. */
    ck_assert(value_of(summary, "sum", "value") == 4);
    assert_json_at(summary, "metrics.sum.ci95", "null");

    g_autoptr(json_t) worst = shell_json("assay show lm-eval:sums/m --json");
    assert_json_at(worst, "id", "'2'");
    assert_json_at(worst, "output", "'It is 5.'");
    assert_json_at(worst, "reference", "'4'");
    ck_assert_ptr_null(json_at(worst, "scores.sum"));
    assert_fails("assay report", 0, "");
}
END_TEST

START_TEST(means_are_tested_in_pairs_and_other_figures_are_not) {
    json_decref(fake_run(server, "lm-eval:sums", ""));
    json_decref(fake_run(server, "lm-eval:sums", "--name mute --stop ' is'"));
    g_autoptr(json_t) pair = shell_json("assay compare lm-eval:sums/m lm-eval:sums/mute --json");
    /* Three items go one way and none the other: 2 / 2^3. */
    ck_assert_double_eq_tol(value_of(pair, "exact_match", "p"), 0.25, 1e-12);
    ck_assert(value_of(pair, "off", "difference") == 3.25);
    assert_json_at(pair, "metrics.off.lower_is_better", "true");
    ck_assert(value_of(pair, "sum", "difference") == -4);
    assert_json_at(pair, "metrics.sum.outcome", "'untested'");
}
END_TEST

START_TEST(each_request_carries_its_own_settings) {
    write_json("tasks.json", "{'sums': {'repeats': 2, 'generation_kwargs': {'until': ['.'], "
                             "'max_gen_toks': 9, 'temperature': 0.5, 'top_k': 7}, " DOCS "}}");
    json_decref(fake_run(server, "lm-eval:sums", TEXT "--limit 1 --seed 5 --concurrency 1"));
    g_autoptr(json_t) sent = fake_server_requests(server);
    ck_assert_uint_eq(json_array_size(sent), 2);
    assert_json_at(sent, "1.body",
                   "{'model': 'm', 'prompt': '1 + 1 =', 'top_k': 7, 'max_tokens': 9, "
                   "'temperature': 0.5, 'seed': 6, 'stop': ['.']}");

    g_autofree char *command = fake_command(
        server, "lm-eval:sums", "--dry-run --system Count. --max-tokens 3 --temperature 0");
    g_autoptr(json_t) shown = shell_json("%s", command);
    assert_json_at(shown, "body",
                   "{'model': 'm', 'messages': [{'role': 'system', 'content': 'Count.'}, {'role': "
                   "'user', 'content': '1 + 1 ='}], 'top_k': 7, 'max_tokens': 3, "
                   "'temperature': 0.0}");
    ck_assert_uint_eq(fake_request_count(server), 0);
}
END_TEST

/* "1 + 1 =" is the tokens "1", " ", "+", " 1", " " and "=". A start token goes before them,
 * except that the forcing server adds none to a context. */
START_TEST(texts_and_continuations_are_weighed_on_any_server) {
    model.logprobs = _i ? FAKE_FORCING : FAKE_ECHO_IDS;
    refused = NULL; /* an atomic store, so the server's threads see the line above */
    write_json("tasks.json", "{'end': {'output_type': 'loglikelihood', " DOCS "}, "
                             "'all': {'output_type': 'loglikelihood_rolling', " DOCS "}}");
    g_autoptr(json_t) end = fake_run(server, "lm-eval:end", TEXT);
    ck_assert_double_eq_tol(value_of(end, "perplexity", "value"), exp(_i ? 2.06 : 2.07), 1e-9);
    g_autoptr(json_t) all = fake_run(server, "lm-eval:all", TEXT "--window 4");
    /* The second window has the last two tokens, with 3 and 4 before them. */
    ck_assert_double_eq_tol(value_of(all, "bits_per_byte", "value"), 7.17 / 7 / M_LN2, 1e-9);

    fake_request_count(server);
    fake_run_fails(server, "lm-eval:end", "", STATUS_BAD_INPUT, "use --api completions");
    ck_assert_uint_eq(fake_request_count(server), 0);
}
END_TEST

static void handle_unranked(struct fake_call *call, void *context G_GNUC_UNUSED) {
    int status = 200;
    json_t *reply = fake_logprobs_reply(FAKE_ECHO_TEXT, call, &status);
    json_object_del(json_at(reply, "choices.0.logprobs"), "top_logprobs");
    fake_send_json(call, status, reply);
}

START_TEST(an_unknown_greedy_flag_is_an_error_only_where_it_counts) {
    g_autoptr(fake_server) silent = fake_server_start(handle_unranked, NULL, false);
    write_json("tasks.json", "{'needs': {'output_type': 'loglikelihood', 'greedy': 1, " DOCS "}, "
                             "'spares': {'output_type': 'loglikelihood', " DOCS "}}");
    fake_run_fails(silent, "lm-eval:needs", TEXT, STATUS_INCOMPLETE, "no top_logprobs");
    json_decref(fake_run(silent, "lm-eval:spares", TEXT));
}
END_TEST

#define MEMBERS "'sums': {" DOCS "}, 'more': {'docs': [[7, 1], [8, 1]]}"

START_TEST(a_group_is_averaged_as_it_says) {
    g_autofree char *tasks = g_strdup_printf(
        "{" MEMBERS ", 'both': {'tasks': ['sums', 'more'], 'aggregate_metric_list': "
        "[{'metric': 'exact_match', 'weight_by_size': %s}]}}",
        _i ? "true" : "false");
    write_json("tasks.json", tasks);
    g_autoptr(json_t) summary = fake_run(server, "lm-eval:both", "");
    ck_assert_double_eq_tol(value_of(summary, "exact_match", "value"), _i ? 4 / 6.0 : 0.625, 1e-15);
    /* The members' standard errors are 1/4 and 1/2. */
    ck_assert_double_eq_tol(value_of(summary, "exact_match", "stderr"),
                            _i ? sqrt(2 / 45.0) : hypot(0.25, 0.5) / 2, 1e-9);
    ck_assert(value_of(json_at(summary, "groups.more"), "exact_match", "value") == 0.5);
    ck_assert(value_of(json_at(summary, "groups.more"), "sum", "value") == 9);

    json_decref(fake_run(server, "lm-eval:both", "--name other"));
    g_autoptr(json_t) board = shell_json("assay leaderboard --format json 2>&1");
    ck_assert_uint_eq(json_array_size(json_at(board, "boards.0.entries")), 2);
    g_autoptr(json_t) few = fake_run(server, "lm-eval:both", "--limit 1");
    ck_assert(number_at(few, "n") == 2);
}
END_TEST

START_TEST(one_child_serves_a_command_and_gets_no_key) {
    write_json("tasks.json", "{" MEMBERS ", 'loose': {'tasks': ['sums', 'more']}, "
                             "'third': {" DOCS "}}");
    g_setenv("OPENAI_API_KEY", "sk-first-secret", true);
    g_setenv("HF_ROUTER_KEY", "sk-second-secret", true);
    g_setenv("HF_HOME", "/data/sets", true);
    g_autofree char *command =
        fake_command(server, "lm-eval:loose lm-eval:third", "--json --api-key-env HF_ROUTER_KEY");
    g_autoptr(outcome) result = shell("%s | grep -o 'task.: *.lm-eval:[a-z]*' | cut -d: -f3; "
                                      "wc -l < starts",
                                      command);
    ck_assert_str_eq(result->out, "sums\nmore\nthird\n1\n");
    g_autofree char *seen = read_file("starts");
    assert_contains(seen, "HF_HOME=/data/sets");
    ck_assert_ptr_null(strstr(seen, "secret"));
}
END_TEST

START_TEST(a_failed_request_leaves_a_gap_that_the_same_command_fills) {
    refused = _i ? "4 + 1" : "1 + 1";
    fake_run_fails(server, "lm-eval:sums", "", STATUS_INCOMPLETE, "1 met a fault");
    refused = NULL;
    fake_request_count(server);
    g_autoptr(json_t) summary = fake_run(server, "lm-eval:sums", "");
    ck_assert_uint_eq(fake_request_count(server), 1);
    ck_assert(value_of(summary, "exact_match", "value") == 0.75);
}
END_TEST

START_TEST(a_run_with_no_reply_is_incomplete) {
    refused = "+";
    fake_run_fails(server, "lm-eval:sums", "", STATUS_INCOMPLETE, "4 met a fault");
}
END_TEST

START_TEST(a_hook_that_raises_is_that_items_error) {
    write_json("tasks.json", "{'sums': {'breaks_on': [2, 1], " DOCS "}}");
    fake_run_fails(server, "lm-eval:sums", "", STATUS_INCOMPLETE,
                   "item 1: lm-eval could not mark it: KeyError");
    g_autoptr(json_t) summary = fake_run(server, "lm-eval:sums", "--on-error skip");
    ck_assert(value_of(summary, "exact_match", "value") == 2 / 3.0);
    ck_assert(value_of(summary, "sum", "value") == 5);
    ck_assert_uint_eq(fake_request_count(server), 4);
}
END_TEST

static const struct {
    const char *tasks, *version;
    size_t asked_again;
} changes[] = {
    {"{'sums': {'filters': ['none'], " DOCS "}}", "1.0", 0},
    {"{'sums': {" DOCS "}}", "1.1", 0},
    {"{'sums': {'docs': [[4, 1], [3, 1], [2, 1], [1, 2]]}}", "1.0", 1},
    {"{'sums': {'generation_kwargs': {'until': ['Q']}, " DOCS "}}", "1.0", 4},
};

START_TEST(a_change_makes_a_new_board_and_costs_only_new_requests) {
    json_decref(fake_run(server, "lm-eval:sums", "--name old"));
    json_decref(fake_run(server, "lm-eval:sums", ""));
    fake_request_count(server);
    write_json("tasks.json", changes[_i].tasks);
    g_setenv("LM_EVAL_STAND_IN_VERSION", changes[_i].version, true);
    json_decref(fake_run(server, "lm-eval:sums", "--resume"));
    ck_assert_uint_eq(fake_request_count(server), changes[_i].asked_again);
    assert_fails("assay compare lm-eval:sums/old lm-eval:sums/m", STATUS_BAD_INPUT, "--resume");
}
END_TEST

START_TEST(the_board_says_how_to_mark_an_older_run_again) {
    json_decref(fake_run(server, "lm-eval:sums", "--name old"));
    g_setenv("LM_EVAL_STAND_IN_VERSION", "1.1", true);
    json_decref(fake_run(server, "lm-eval:sums", ""));
    fake_request_count(server);
    g_autoptr(json_t) board = shell_json("assay leaderboard | grep -o 'assay run .*' | sh > "
                                         "marked; assay leaderboard --format json");
    ck_assert_uint_eq(json_array_size(json_at(board, "boards.0.entries")), 2);
    ck_assert_uint_eq(fake_request_count(server), 0);
}
END_TEST

START_TEST(documents_with_a_canary_are_private) {
    write_json("tasks.json", "{'sums': {'docs': [[1, 1]], 'fields': ['Canary String']}}");
    g_autoptr(json_t) summary = fake_run(server, "lm-eval:sums", "");
    assert_json_at(summary, "private", "true");
}
END_TEST

START_TEST(metrics_are_chosen_and_gated_by_name) {
    g_autoptr(json_t) summary = fake_run(server, "lm-eval:sums", "-m off --max off=0.25");
    ck_assert_uint_eq(json_object_size(json_at(summary, "metrics")), 1);
    fake_run_fails(server, "lm-eval:sums", "--min sum=4.5", STATUS_GATE, "sum is 4");
}
END_TEST

static const struct {
    const char *task, *options, *message;
} refusals[] = {
    {"lm-eval:sum", "", "did you mean 'sums'?"},
    {"lm-eval:code", "", "--unsafe-no-sandbox"},
    {"lm-eval:fixed", "--num-fewshot 2", "fixes it at 0"},
    {"lm-eval:sums", "--shard 0/2", "--shard cannot"},
    {"lm-eval:sums", "--n-samples 2", "`repeats`"},
    {"lm-eval:sums", "--on-error wrong", "--on-error skip"},
    {"lm-eval:sums", "--data tasks.json", "--data has no effect"},
    {"lm-eval:sums", "--include-path nowhere", "not a folder"},
    {"lm-eval:sums", "--python ./nowhere", "cannot run ./nowhere"},
    {"lm-eval:sums", "-m exact_mach", "did you mean 'exact_match'?"},
    {"lm-eval:sums", "--min acc=1", "unknown metric 'acc'"},
    {"lm-eval:sums", "--extract number", "no effect"},
    {"lm-eval:sums", "--permute a", "no effect"},
    {"lm-eval:sums", "--compat", "no effect"},
    {"lm-eval:sums", "--window 9", "no effect"},
    {"lm-eval:sums", "--reference-field a", "no effect"},
    {"lm-eval:sums", "--where true", "no effect"},
    {"lm-eval:sums", "--unsafe-no-sandbox", "no effect"},
    {"sums.yaml", "--include-path .", "no effect"},
};

START_TEST(what_cannot_work_is_refused_before_any_request) {
    write_sums(2, 0, "");
    write_json("tasks.json", "{'sums': {" DOCS "}, 'code': {'unsafe_code': true, " DOCS "}, "
                             "'fixed': {'num_fewshot': 0, " DOCS "}}");
    fake_run_fails(server, refusals[_i].task, refusals[_i].options, STATUS_BAD_INPUT,
                   refusals[_i].message);
    ck_assert_uint_eq(fake_request_count(server), 0);
}
END_TEST

START_TEST(code_is_run_only_when_asked) {
    write_json("tasks.json", "{'code': {'unsafe_code': true, " DOCS "}}");
    g_autoptr(json_t) summary = fake_run(server, "lm-eval:code", "--unsafe-no-sandbox");
    ck_assert(value_of(summary, "exact_match", "value") == 0.75);
}
END_TEST

START_TEST(without_the_package_the_message_installs_it) {
    write_file("none/lm_eval.py", "import a_module_that_is_not_there");
    g_setenv("PYTHONPATH", "none", true);
    fake_run_fails(server, "lm-eval:sums", "", STATUS_BAD_INPUT, "-m pip install lm-eval`");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, every_metric_and_filter_has_the_tools_value);
    tcase_add_test(tests, means_are_tested_in_pairs_and_other_figures_are_not);
    tcase_add_test(tests, each_request_carries_its_own_settings);
    tcase_add_loop_test(tests, texts_and_continuations_are_weighed_on_any_server, 0, 2);
    tcase_add_test(tests, an_unknown_greedy_flag_is_an_error_only_where_it_counts);
    tcase_add_loop_test(tests, a_group_is_averaged_as_it_says, 0, 2);
    tcase_add_test(tests, one_child_serves_a_command_and_gets_no_key);
    tcase_add_loop_test(tests, a_failed_request_leaves_a_gap_that_the_same_command_fills, 0, 2);
    tcase_add_test(tests, a_run_with_no_reply_is_incomplete);
    tcase_add_test(tests, a_hook_that_raises_is_that_items_error);
    tcase_add_loop_test(tests, a_change_makes_a_new_board_and_costs_only_new_requests, 0,
                        G_N_ELEMENTS(changes));
    tcase_add_test(tests, the_board_says_how_to_mark_an_older_run_again);
    tcase_add_test(tests, documents_with_a_canary_are_private);
    tcase_add_test(tests, metrics_are_chosen_and_gated_by_name);
    tcase_add_loop_test(tests, what_cannot_work_is_refused_before_any_request, 0,
                        G_N_ELEMENTS(refusals));
    tcase_add_test(tests, code_is_run_only_when_asked);
    tcase_add_test(tests, without_the_package_the_message_installs_it);
}
