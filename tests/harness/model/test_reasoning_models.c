/* Models that think, and that refuse the usual fields, need no options. */
#include "support/fake_task.h"

static bool refuse(struct fake_call *call, const char *field, const char *message, bool names_it) {
    if (!json_object_get(call->body, field))
        return false;
    fake_send_json(
        call, 400,
        json_pack("{s{ss ss?}}", "error", "message", message, "param", names_it ? field : NULL));
    return true;
}

/* It thinks for 500 tokens, in a context of `*context` tokens. */
static void think(struct fake_call *call, void *context) {
    const json_t *limit = json_object_get(call->body, "max_tokens");
    json_int_t tokens =
        json_integer_value(limit ? limit : json_at(call->body, "max_completion_tokens"));
    g_autofree char *text = fake_sum(fake_prompt(call));
    if (tokens > *(int *)context)
        fake_send(call, 400, "", "{\"error\": \"over this model's maximum context length\"}");
    else if (tokens < 500)
        fake_answer(call, (struct fake_answer){.thinking = "So 0", .finish_reason = "length"});
    else
        fake_answer(call, (struct fake_answer){.thinking = "So 0", .text = text});
}

static void be_strict(struct fake_call *call, void *context) {
    if (!refuse(call, "max_tokens", "Unsupported parameter. Use 'max_completion_tokens'.", true) &&
        !refuse(call, "temperature", "Unsupported value: only 1 is supported.", true) &&
        !refuse(call, "top_p", "`top_p` is deprecated for this model.", false))
        think(call, context);
}

START_TEST(refused_fields_are_dropped_and_recorded) {
    write_sums(8, 0, "");
    g_autoptr(fake_server) server = fake_server_start(be_strict, &(int){100000}, true);
    g_autoptr(json_t) summary =
        fake_run(server, "sums.yaml", "--top-p 0.5 --concurrency 2 --max-retries 0");
    assert_json_at(summary, "metrics.exact_match.value", "0.75");
    assert_json_at(summary, "usage.dropped", "['top_p','temperature']");
    assert_json_at(summary, "sampling", "{'max_tokens':20,'stop':['\\nQuestion:']}");
    g_autoptr(json_t) requests = fake_server_requests(server);
    ck_assert_uint_le(json_array_size(requests), 8 + 2 * 3);
    assert_json_at(requests, "-1.body.max_completion_tokens", "16404");
}
END_TEST

static void limit_temperature(struct fake_call *call, void *unused G_GNUC_UNUSED) {
    if (!refuse(call, "temperature", "temperature: range: 0..1", true))
        fake_model_handle(call, &(struct fake_model){0});
}

START_TEST(a_value_out_of_range_is_not_dropped) {
    write_sums(20, 0, "");
    g_autoptr(fake_server) server = fake_server_start(limit_temperature, NULL, false);
    fake_run_fails(server, "sums.yaml", "--temperature 1.5", 2, "range: 0..1");
}
END_TEST

START_TEST(thinking_gets_an_allowance_that_fits_the_context) {
    write_sums(8, 0, "");
    g_autoptr(fake_server) server = fake_server_start(think, &(int){4096}, false);
    g_autoptr(json_t) summary = fake_run(server, "sums.yaml", "--concurrency 1");
    assert_json_at(summary, "metrics.exact_match.value", "0.75");
    assert_json_at(summary, "counts.truncated", "0");
    /* Only the first reply was cut short. It is kept, and its tokens count. */
    assert_json_at(summary, "usage.output_tokens", "63");
    g_autoptr(json_t) stored = stored_outputs();
    assert_json_at(stored, "0.superseded.reasoning", "'So 0'");
}
END_TEST

START_TEST(thinking_that_outruns_its_allowance_is_truncated) {
    write_sums(4, 0, "");
    g_autoptr(fake_server) server = fake_server_start(think, &(int){4096}, false);
    g_autoptr(json_t) summary =
        fake_run(server, "sums.yaml", _i ? "--reasoning-tokens 100" : "--reasoning-tokens 0");
    assert_json_at(summary, "counts.truncated", "4");
    assert_json_at(summary, "usage.output_tokens", "28");
}
END_TEST

/* What a model that thinks for 500 tokens may show when its limit is lower. */
static const struct {
    const char *model, *reply;
} unseen[] = {
    {"m", "{'choices':[{'message':{'content':null},'finish_reason':'length'}]}"},
    {"m", "{'choices':[{'message':{'content':'It'},'finish_reason':'length'}],"
          "'usage':{'prompt_tokens':4,'completion_tokens':1,'total_tokens':24}}"},
    {"m --api anthropic", "{'content':[{'type':'redacted_thinking'},{'type':'text','text':'It'}],"
                          "'stop_reason':'max_tokens'}"},
    {"org/DeepSeek-R1-Distill",
     "{'choices':[{'message':{'content':'So 0'},'finish_reason':'length'}]}"},
};

static void think_unseen(struct fake_call *call, void *reply) {
    if (number_at(call->body, "max_tokens") < 500)
        fake_send_json(call, 200, quoted_json(reply));
    else
        fake_model_handle(call, &(struct fake_model){0});
}

START_TEST(thinking_that_is_not_shown_gets_its_allowance) {
    write_sums(4, 0, "");
    g_autoptr(fake_server) server =
        fake_server_start(think_unseen, (char *)unseen[_i].reply, false);
    g_autoptr(json_t) summary = shell_json("assay run sums.yaml --json --base-url %s --model %s",
                                           fake_server_url(server), unseen[_i].model);
    assert_json_at(summary, "metrics.exact_match.value", "0.75");
    assert_json_at(summary, "counts.truncated", "0");
}
END_TEST

START_TEST(an_entry_shows_its_extra_fields) {
    write_sums(1, 0, "generation: {}");
    g_autoptr(fake_server) server = fake_server_start(think, &(int){100000}, false);
    g_autoptr(json_t) summary =
        fake_run(server, "sums.yaml",
                 "--extra-body '{\"reasoning_effort\": \"low\", \"temperature\": null}'");
    assert_json_at(summary, "sampling", "{'max_tokens':1024,'reasoning_effort':'low'}");
    g_autoptr(json_t) long_one =
        fake_run(server, "sums.yaml", "--extra-body \"{\\\"grammar\\\": \\\"$(seq -s, 99)\\\"}\"");
    ck_assert_uint_eq(json_string_length(json_at(long_one, "sampling.grammar")),
                      strlen("#12345678"));
}
END_TEST

/* As OpenAI does, it refuses a reply whose tokens all went on thinking. */
static void run_out(struct fake_call *call, void *needed) {
    const json_t *limit = json_object_get(call->body, "max_tokens");
    if (json_integer_value(limit ? limit : json_at(call->body, "max_completion_tokens")) >=
        *(int *)needed)
        fake_model_handle(call, &(struct fake_model){0});
    else
        fake_send(call, 400, "",
                  "{\"error\":{\"message\":\"Could not finish the message because max_tokens or "
                  "model output limit was reached. Please try again with higher max_tokens.\"}}");
}

static const struct {
    const char *model;
    int needed;
    size_t requests;
    const char *truncated;
} runs_out[] = {
    {"o3", 99999, 3, "3"},
    {"o3 --stream", 99999, 3, "3"},
    {"m", 99999, 1 + 3, "3"},
    {"m", 500, 1 + 3, "0"},
};

START_TEST(a_refusal_that_asks_for_more_tokens_is_a_truncated_reply) {
    write_sums(3, 0, "");
    g_autoptr(fake_server) server = fake_server_start(run_out, &(int){runs_out[_i].needed}, true);
    g_autoptr(json_t) summary =
        shell_json("assay run sums.yaml --json --concurrency 1 --base-url %s --model %s",
                   fake_server_url(server), runs_out[_i].model);
    assert_json_at(summary, "counts.truncated", runs_out[_i].truncated);
    ck_assert_uint_eq(fake_request_count(server), runs_out[_i].requests);
}
END_TEST

static const struct {
    const char *model;
    bool thinks, takes_temperature;
} batched[] = {
    {"claude-opus-5 --api anthropic", true, false},
    {"claude-haiku-5-5 --api anthropic", true, false},
    {"claude-sonnet-12 --api anthropic", true, false},
    {"claude-mythos-preview --api anthropic", true, false},
    {"us.anthropic.claude-fable-5-1 --api anthropic", true, false},
    {"anthropic/claude-opus-4.7", false, false},
    {"claude-opus-4-20250514 --api anthropic", false, true},
    {"claude-haiku-4-5 --api anthropic", false, true},
    {"claude-3-5-haiku-latest --api anthropic", false, true},
    {"gemini-2.5-flash", true, true},
    {"Qwen/Qwen3-8B", true, true},
    {"Qwen/Qwen3-8B --api completions", false, true},
    {"Qwen/Qwen3-4B-Instruct-2507", false, true},
    {"m --extra-body '{\"chat_template_kwargs\": {\"enable_thinking\": true}}'", true, true},
    {"m --extra-body '{\"chat_template_kwargs\": {\"enable_thinking\": false}}'", false, true},
};

START_TEST(a_batch_leaves_room_for_a_model_that_thinks_by_default) {
    write_sums(1, 0, "");
    g_autoptr(json_t) line = shell_json(
        "assay run sums.yaml --write-batch b.jsonl --model %s && cat b.jsonl", batched[_i].model);
    const json_t *body = json_at(line, json_at(line, "body") ? "body" : "params");
    assert_json_at(body, "max_tokens", batched[_i].thinks ? "16404" : "20");
    ck_assert_int_eq(!!json_at(body, "temperature"), batched[_i].takes_temperature);
}
END_TEST

START_TEST(replies_cut_in_thinking_are_reported_when_a_batch_is_read) {
    write_sums(2, 0, "");
    write_json("results.jsonl",
               "{'custom_id':'q0','result':{'type':'succeeded','message':{'content':"
               "[{'type':'thinking','thinking':''}],'stop_reason':'max_tokens'}}}\n"
               "{'custom_id':'q1','result':{'type':'succeeded','message':{'content':"
               "[{'type':'text','text':'It'}],'stop_reason':'max_tokens'}}}\n");
    assert_fails("assay run sums.yaml --outputs results.jsonl", 0,
                 "1 output ran out of tokens while thinking");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_refusal_that_asks_for_more_tokens_is_a_truncated_reply, 0,
                        G_N_ELEMENTS(runs_out));
    tcase_add_loop_test(tests, a_batch_leaves_room_for_a_model_that_thinks_by_default, 0,
                        G_N_ELEMENTS(batched));
    tcase_add_test(tests, replies_cut_in_thinking_are_reported_when_a_batch_is_read);
    tcase_add_loop_test(tests, thinking_that_is_not_shown_gets_its_allowance, 0,
                        G_N_ELEMENTS(unseen));
    tcase_add_test(tests, an_entry_shows_its_extra_fields);
    tcase_add_test(tests, refused_fields_are_dropped_and_recorded);
    tcase_add_test(tests, a_value_out_of_range_is_not_dropped);
    tcase_add_test(tests, thinking_gets_an_allowance_that_fits_the_context);
    tcase_add_loop_test(tests, thinking_that_outruns_its_allowance_is_truncated, 0, 2);
}
