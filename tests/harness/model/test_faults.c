/* Retries, pacing, and the faults that end an item or a run. */
#include "model/client/pace.h"
#include "support/fake_task.h"

#include <math.h>

/* The first `times` requests whose prompt starts with `prompt` get this reply. */
struct script {
    const char *prompt;
    gint times;
    int status;
    const char *headers, *body;
};

static void follow_script(struct fake_call *call, void *context) {
    struct script *script = context;
    g_autofree char *body = g_strdelimit(g_strdup(script->body), "'", '"');
    if (g_str_has_prefix(fake_prompt(call), script->prompt) &&
        g_atomic_int_add(&script->times, -1) > 0)
        fake_send(call, script->status, script->headers, body);
    else
        fake_model_handle(call, &(struct fake_model){0});
}

static size_t requests_made(fake_server *server) {
    g_autoptr(json_t) requests = fake_server_requests(server);
    return json_array_size(requests);
}

static const struct {
    struct script script;
    int exit_status;
    size_t most_requests;
} dooms[] = {
    {{"", 999, 401, "", "{'error':{'message':'its words'}}"}, 2, 2},
    {{"", 999, 404, "", "{'error':{'message':'its words','code':'model_not_found'}}"}, 2, 2},
    {{"", 999, 429, "", "{'error':{'message':'its words','type':'insufficient_quota'}}"}, 1, 2},
    {{"", 999, 429, "x-should-retry: false\r\n", "its words"}, 1, 2},
    {{"", 999, 429, "Retry-After: 86400\r\n", "its words"}, 1, 2},
    {{"", 999, 400, "", "{'error':'its words'}"}, 2, 10},
    {{"", 999, 503, "", "its words"}, 3, 90},
};

START_TEST(a_hopeless_run_stops_early_in_the_servers_words) {
    write_sums(200, 0, "");
    struct script script = dooms[_i].script;
    g_autoptr(fake_server) server = fake_server_start(follow_script, &script, true);
    fake_run_fails(server, "sums.yaml", "--concurrency 2 --max-retries 1", dooms[_i].exit_status,
                   "its words");
    ck_assert_uint_le(requests_made(server), dooms[_i].most_requests);
}
END_TEST

START_TEST(a_server_that_is_not_there_is_reported) {
    write_sums(100, 0, "");
    fake_server *server = fake_server_start(fake_model_handle, NULL, false);
    g_autofree char *command = fake_command(server, "sums.yaml", "");
    fake_server_stop(server);
    assert_fails(command, 1, "check --base-url");
}
END_TEST

static const struct script refusals[] = {
    {"2 +", 1, 400, "", "{'error':{'code':'context_length_exceeded'}}"},
    {"2 +", 1, 400, "", "{'error':{'code':'content_filter'}}"},
    {"2 +", 1, 200, "", "{'choices':[{'message':{},'finish_reason':'content_filter'}]}"},
    {"2 +", 1, 200, "", "{'choices':[{'message':{},'finish_reason':'content_filter: SAFETY'}]}"},
    {"2 +", 1, 200, "", "{'choices':[{'message':{'content':'3'},'finish_reason':'sensitive'}]}"},
    {"2 +", 1, 400, "",
     "{'error':{'message':'Provider returned error','metadata':{'raw':'prompt is too long'}}}"},
    {"2 +", 1, 403, "", "<html>Blocked by the firewall</html>"},
    {"2 +", 1, 500, "x-should-retry: false\r\n", "{}"},
};

START_TEST(a_refused_item_is_not_retried_and_not_scored) {
    write_sums(4, 0, "");
    struct script script = refusals[_i];
    g_autoptr(fake_server) server = fake_server_start(follow_script, &script, true);
    fake_run_fails(server, "sums.yaml", "--concurrency 1", 3, "--on-error");
    ck_assert_uint_eq(requests_made(server), 4);
    g_autoptr(json_t) summary = fake_run(server, "sums.yaml", "");
    ck_assert_uint_eq(requests_made(server), 1);
    assert_json_at(summary, "metrics.exact_match.value", "0.75");
    assert_json_at(summary, "usage.reused", "3");
    assert_json_at(summary, "usage.output_tokens", "28");
}
END_TEST

/* The first item is answered only after all the others in flight have been refused. */
static void refuse_at_once(struct fake_call *call, void *refused) {
    if (strtol(fake_prompt(call), NULL, 10) % 20 != 0) {
        fake_send(call, 400, "", "{\"error\": \"not this one\"}");
        g_atomic_int_inc((gint *)refused);
        return;
    }
    while (g_atomic_int_get((gint *)refused) < 15)
        g_usleep(1000);
    g_usleep(50000);
    fake_model_handle(call, &(struct fake_model){0});
}

START_TEST(quick_refusals_do_not_end_a_run_that_works) {
    write_sums(40, 0, "");
    g_autoptr(fake_server) server = fake_server_start(refuse_at_once, &(gint){0}, false);
    g_autoptr(json_t) summary = fake_run(server, "sums.yaml", "--on-error skip");
    assert_json_at(summary, "counts.ok", "2");
    assert_json_at(summary, "counts.error", "38");
}
END_TEST

static void break_down(struct fake_call *call, void *status) {
    if (call->number == 0)
        fake_model_handle(call, &(struct fake_model){0});
    else
        fake_send(call, *(int *)status, "", "its words");
}

/* Items that failed before do not count, so that those with faults of their own can be passed. */
START_TEST(a_server_that_breaks_down_stops_the_run) {
    write_sums(50, 0, "");
    g_autoptr(fake_server) server = fake_server_start(break_down, &(int){500}, true);
    const char *options = "--concurrency 1 --max-retries 0 --on-error skip";
    fake_run_fails(server, "sums.yaml", options, 3, "the same command resumes");
    ck_assert_uint_eq(requests_made(server), 1 + 32);
    g_autoptr(json_t) summary = fake_run(server, "sums.yaml", options);
    assert_json_at(summary, "counts.error", "49");
}
END_TEST

START_TEST(a_key_that_is_revoked_stops_the_run) {
    write_sums(50, 0, "");
    g_autoptr(fake_server) server = fake_server_start(break_down, &(int){403}, true);
    fake_run_fails(server, "sums.yaml", "--concurrency 1", 2, "put the key in");
    ck_assert_uint_eq(requests_made(server), 1 + 8);
}
END_TEST

static void run_out_slowly(struct fake_call *call, void *unused G_GNUC_UNUSED) {
    long item = strtol(fake_prompt(call), NULL, 10);
    if (item < 3)
        fake_model_handle(call, &(struct fake_model){.delay_ms = item < 2 ? 1700 : 2200});
    else
        fake_send(call, 402, "", "no credit");
}

START_TEST(replies_under_way_are_kept_when_the_quota_runs_out) {
    write_sums(9, 0, "");
    g_autoptr(fake_server) server = fake_server_start(run_out_slowly, NULL, false);
    fake_run_fails(server, "sums.yaml", "--concurrency 2", 1, "no credit");
    g_autoptr(json_t) stored = stored_outputs();
    assert_json_at(stored, "2.prediction", "'It is 3.'");
}
END_TEST

START_TEST(a_wrong_reply_path_is_not_paid_for_again) {
    write_sums(50, 0, "");
    struct script script = {"", 999, 200, "", "{'anser':'1'}"};
    g_autoptr(fake_server) server = fake_server_start(follow_script, &script, true);
    fake_run_fails(server, "sums.yaml",
                   "--api json --body-template '{}' --reply-path answer --concurrency 1", 2,
                   "in the reply {\"anser\":\"1\"}; check --body-template");
    ck_assert_uint_eq(requests_made(server), 8);
}
END_TEST

static void cut_finished_stream(struct fake_call *call, void *unused G_GNUC_UNUSED) {
    fake_send_raw(call,
                  "HTTP/1.1 200 OK\r\nContent-Length: 500\r\n\r\ndata: {\"choices\":[{\"delta\":"
                  "{\"content\":\"1\"},\"finish_reason\":\"stop\"}]}\n\ndata: {\"usa");
    call->hang_up = true;
}

START_TEST(a_stream_that_is_cut_after_its_end_is_kept) {
    write_sums(1, 0, "");
    g_autoptr(fake_server) server = fake_server_start(cut_finished_stream, NULL, false);
    g_autoptr(json_t) summary = fake_run(server, "sums.yaml", "--stream --max-retries 0");
    assert_json_at(summary, "metrics.exact_match.value", "1");
}
END_TEST

START_TEST(a_long_wait_is_explained) {
    write_sums(1, 0, "");
    struct script script = {"", 1, 503, "Retry-After: 600\r\n", "loading the model"};
    g_autoptr(fake_server) server = fake_server_start(follow_script, &script, false);
    g_autofree char *command = fake_command(server, "sums.yaml", "");
    g_autoptr(outcome) result =
        shell("%s 2>said & until grep -s again said; do sleep 0.02; done; kill -9 $!", command);
    assert_contains(result->out, "HTTP 503: loading the model; trying again in 600 s");
}
END_TEST

START_TEST(retries_are_bounded) {
    write_sums(4, 0, "");
    struct script script = {"2 +", 999, 400, "x-should-retry: true\r\n", "{}"};
    g_autoptr(fake_server) server = fake_server_start(follow_script, &script, true);
    g_autoptr(json_t) summary = fake_run(server, "sums.yaml", "--max-retries 3 --on-error wrong");
    ck_assert_uint_eq(requests_made(server), 4 + 3);
    assert_json_at(summary, "counts.error", "1");
    assert_json_at(summary, "usage.retries", "3");
}
END_TEST

static const char *const hints[] = {"retry-after-ms: 200\r\nRetry-After: 9999\r\n",
                                    "retry-after: 0.2\r\n", NULL /* a date */};

START_TEST(a_hint_is_waited_out) {
    g_autoptr(GDateTime) later = g_date_time_new_from_unix_utc(time(NULL) + 2);
    g_autofree char *date = g_date_time_format(later, "Retry-After: %a, %d %b %Y %T GMT\r\n");
    write_sums(1, 0, "");
    struct script script = {"", 1, 429, hints[_i] ? hints[_i] : date, "{}"};
    g_autoptr(fake_server) server = fake_server_start(follow_script, &script, true);
    json_decref(fake_run(server, "sums.yaml", ""));
    g_autoptr(json_t) requests = fake_server_requests(server);
    if (!hints[_i])
        ck_assert_int_ge(g_get_real_time() / G_USEC_PER_SEC, g_date_time_to_unix(later));
    else
        ck_assert_double_ge(number_at(requests, "1.seconds") - number_at(requests, "0.seconds"),
                            0.2);
}
END_TEST

static void pour(struct fake_call *call, void *unused G_GNUC_UNUSED) {
    g_autofree char *filler = g_strnfill(1 << 20, ' ');
    fake_send_raw(call, "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{");
    while (fake_send_raw(call, filler))
        continue;
    call->hang_up = true;
}

START_TEST(an_endless_reply_is_cut_off) {
    write_sums(1, 0, "");
    g_autoptr(fake_server) server = fake_server_start(pour, NULL, false);
    fake_run_fails(server, "sums.yaml", "--max-retries 0", 3, "limit of 64 MiB");
}
END_TEST

START_TEST(rpm_spaces_requests) {
    write_sums(6, 0, "");
    g_autoptr(fake_server) server =
        fake_server_start(fake_model_handle, &(struct fake_model){0}, false);
    g_autoptr(json_t) summary = fake_run(server, "sums.yaml", "--rpm 1200");
    ck_assert_double_ge(number_at(summary, "usage.seconds"), 5 * 0.05);
}
END_TEST

static void wait_for_company(struct fake_call *call, void *arrived) {
    for (g_atomic_int_inc((gint *)arrived); g_atomic_int_get((gint *)arrived) < 40;)
        g_usleep(1000);
    fake_model_handle(call, &(struct fake_model){0});
}

START_TEST(concurrency_is_reached_and_usage_is_added_up) {
    write_sums(100, 0, "");
    g_autoptr(fake_server) server = fake_server_start(wait_for_company, &(gint){0}, true);
    g_autofree char *command = fake_command(
        server, "sums.yaml", "--concurrency 40 --input-price 1000 --output-price 2000");
    g_autoptr(outcome) result = shell("%s", command);
    /* Each prompt is 4 words, and each reply 7 tokens. */
    assert_contains(result->out, "tokens: 400 in, 700 out");
    assert_contains(result->out, "cost: 1.8000");
    assert_contains(result->out, "ms p99");
    g_autoptr(json_t) requests = fake_server_requests(server);
    assert_json_at(requests, "39.active", "40");
}
END_TEST

START_TEST(the_pace_halves_once_for_a_burst_and_recovers) {
    struct pace pace =
        pace_from(&(struct pacing_options){.concurrency = 64, .rpm = NAN, .retry_wait = NAN});
    for (int i = 0; i < 64; i++)
        pace_throttled(&pace, 1, 2, NAN);
    ck_assert(pace_has_room(&pace, 31) && !pace_has_room(&pace, 32));
    pace_throttled(&pace, 3, 4, 10);
    ck_assert(pace_has_room(&pace, 15) && !pace_has_room(&pace, 16));
    ck_assert_double_eq(pace.next_start, 14);
    for (int i = 0; i < 1000; i++)
        pace_succeeded(&pace);
    ck_assert(pace_has_room(&pace, 63) && !pace_has_room(&pace, 64));
    ck_assert_double_eq_tol(pace_wait(&pace, 1, false, NAN), 0.875, 0.1251);
    ck_assert_double_eq_tol(pace_wait(&pace, 99, false, NAN), 7, 1.001);
}
END_TEST

static void serve_two_at_once(struct fake_call *call, void *active) {
    bool admitted = g_atomic_int_add((gint *)active, 1) < 2;
    if (admitted)
        g_usleep(3000);
    g_atomic_int_add((gint *)active, -1);
    if (admitted)
        fake_model_handle(call, &(struct fake_model){0});
    else
        fake_send(call, 429, "", "{}");
}

START_TEST(a_small_server_is_not_swamped) {
    write_sums(200, 0, "");
    g_autoptr(fake_server) server = fake_server_start(serve_two_at_once, &(gint){0}, false);
    g_autoptr(json_t) summary = fake_run(server, "sums.yaml", "--concurrency 64");
    ck_assert_double_lt(number_at(summary, "usage.retries"), 300);
}
END_TEST

static const double quota_hints[] = {NAN, 0, 0.02, 1};

/* With no hint, and with hints that are too short. */
START_TEST(ten_retries_outlast_a_quota_for_each_minute) {
    struct pace pace = pace_from(&(struct pacing_options){.rpm = NAN, .retry_wait = NAN});
    double waited = 0;
    for (unsigned retry = 0; retry < 10; retry++)
        waited += pace_wait(&pace, retry, true, quota_hints[_i]);
    /* Three quarters of 4 + 8 + 16 + 4 * 32, and all of that with the first three. */
    ck_assert(waited >= 117 && waited <= 159.5);
    ck_assert_double_eq(pace_wait(&pace, 0, true, 0.02), 0.02);
    ck_assert_double_eq(pace_wait(&pace, 9, true, 50), 50);
    ck_assert_double_eq(pace_wait(&pace, 9, false, 1), 1);
}
END_TEST

/* A server that takes the request and hangs up is there, so it gets every retry. */
static void hang_up(struct fake_call *call, void *unused G_GNUC_UNUSED) {
    call->hang_up = true;
}

START_TEST(a_server_that_hangs_up_is_not_taken_for_a_wrong_address) {
    write_sums(1, 0, "");
    g_autoptr(fake_server) server = fake_server_start(hang_up, NULL, true);
    fake_run_fails(server, "sums.yaml", "", 3, "met a fault");
    ck_assert_uint_eq(requests_made(server), 1 + 10);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, ten_retries_outlast_a_quota_for_each_minute, 0,
                        G_N_ELEMENTS(quota_hints));
    tcase_add_test(tests, a_server_that_hangs_up_is_not_taken_for_a_wrong_address);
    tcase_add_loop_test(tests, a_hopeless_run_stops_early_in_the_servers_words, 0,
                        G_N_ELEMENTS(dooms));
    tcase_add_test(tests, a_server_that_is_not_there_is_reported);
    tcase_add_loop_test(tests, a_refused_item_is_not_retried_and_not_scored, 0,
                        G_N_ELEMENTS(refusals));
    tcase_add_test(tests, quick_refusals_do_not_end_a_run_that_works);
    tcase_add_test(tests, a_server_that_breaks_down_stops_the_run);
    tcase_add_test(tests, a_key_that_is_revoked_stops_the_run);
    tcase_add_test(tests, replies_under_way_are_kept_when_the_quota_runs_out);
    tcase_add_test(tests, a_wrong_reply_path_is_not_paid_for_again);
    tcase_add_test(tests, a_stream_that_is_cut_after_its_end_is_kept);
    tcase_add_test(tests, a_long_wait_is_explained);
    tcase_add_test(tests, retries_are_bounded);
    tcase_add_loop_test(tests, a_hint_is_waited_out, 0, G_N_ELEMENTS(hints));
    tcase_add_test(tests, an_endless_reply_is_cut_off);
    tcase_add_test(tests, rpm_spaces_requests);
    tcase_add_test(tests, concurrency_is_reached_and_usage_is_added_up);
    tcase_add_test(tests, the_pace_halves_once_for_a_burst_and_recovers);
    tcase_add_test(tests, a_small_server_is_not_swamped);
}
