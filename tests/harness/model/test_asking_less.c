/* Requests that are saved, and their order. Log-probabilities follow the rule in fake_model.h. */
#include "support/fake_task.h"

#include <string.h>

/* New: the bodies of the requests to a path, since they were last taken. */
static json_t *bodies_at(fake_server *server, const char *path) {
    g_autoptr(json_t) requests = fake_server_requests(server);
    json_t *bodies = json_array(), *request;
    size_t index;
    json_array_foreach (requests, index, request)
        if (g_str_has_suffix(json_text_at(request, "path"), path))
            json_array_append(bodies, json_object_get(request, "body"));
    return bodies;
}

/* New: a field of the stored lines, by item and then by sample or request. */
static json_t *stored_field(const char *field) {
    g_autoptr(json_t) lines = stored_outputs();
    json_t *found = json_object(), *line;
    size_t index;
    json_array_foreach (lines, index, line) {
        json_int_t part = json_integer_value(json_object_get(line, "sample")) +
                          json_integer_value(json_object_get(line, "request"));
        g_autofree char *key = g_strdup_printf("%s/%d", json_text_at(line, "id"), (int)part);
        json_object_set(found, key, json_at(line, field));
    }
    return found;
}

/* ---- Choices -------------------------------------------------------------------------------- */

static void write_letters(const char *endings, const char *choices) {
    g_autoptr(GString) rows = g_string_new(NULL);
    g_auto(GStrv) each = g_strsplit(endings, ",", -1);
    for (size_t i = 0; each[i]; i++)
        g_string_append_printf(rows, "{'id': 'q%zu', 'q': 'q%zu %s', 'o': %s, 'answer': 0}\n", i, i,
                               each[i], choices);
    write_json("c.jsonl", rows->str);
    write_file("c.yaml", "name: c\ndata: c.jsonl\nprompt: '{{q}}'\nreference: answer\n"
                         "choices: {list: o, separator: ''}\nmetrics: [accuracy]\n");
}

#define IN_TURN "--api completions --concurrency 1"

/* The requests that send the model an item, as against the probe's. */
static size_t count_weighings(fake_server *server) {
    g_autoptr(json_t) requests = fake_server_requests(server);
    size_t count = 0, index;
    const json_t *request;
    json_array_foreach (requests, index, request) {
        const json_t *prompt = json_at(request, "body.prompt");
        char first = json_is_array(prompt) ? (char)json_integer_value(json_array_get(prompt, 0))
                                           : (char)(prompt ? *json_string_value(prompt) : 0);
        count += first == 'q' && strstr(json_text_at(request, "path"), "/completion");
    }
    return count;
}

static const struct {
    enum fake_logprobs kind;
    const char *listed, *unlisted, *longer;
    size_t requests;
} weighers[] = {
    /* Without a tokeniser, the first item shows which choices are single tokens. */
    {FAKE_ECHO_IDS, "[-2.03]", "[-3.03]", "[-4.07]", 5 + 3 + 3},
    {FAKE_ECHO_TEXT, "[-2.02]", "[-3.02]", "[-4.05]", 5 + 3 + 3},
    {FAKE_FORCING, "[-2.02]", "[-3.02]", "[-4.05]", 4 + 4 + 4},
};

START_TEST(single_tokens_share_a_request_and_the_rest_are_weighed_alone) {
    write_letters("is,is,is", "[' A', ' zz', ' B', ' A B', ' cc']");
    struct fake_model model = {.logprobs = weighers[_i].kind};
    g_autoptr(fake_server) server = fake_server_start(fake_model_handle, &model, true);
    json_decref(fake_run(server, "c.yaml", IN_TURN));
    ck_assert_uint_eq(count_weighings(server), weighers[_i].requests);
    g_autoptr(json_t) values = stored_field("loglikelihoods"), flags = stored_field("greedy");
    assert_json_at(values, "q2/0", weighers[_i].listed);
    assert_json_at(values, "q2/1", weighers[_i].unlisted);
    assert_json_at(values, "q2/2", weighers[_i].listed);
    assert_json_at(values, "q2/3", weighers[_i].longer);
    assert_json_at(flags, "q2/2", "[true]");
    assert_json_at(flags, "q2/4", "[false]");
}
END_TEST

struct skewed {
    enum fake_logprobs kind;
    double shift;
    json_int_t longest; /* shortlist; a longer one is refused */
};

static void skew_shortlists(struct fake_call *call, void *context) {
    const struct skewed *self = context;
    if (json_integer_value(json_at(call->body, "logprobs")) > self->longest ||
        json_integer_value(json_at(call->body, "n_probs")) > self->longest) {
        fake_send(call, 400, "", "{\"error\": \"too many\"}");
        return;
    }
    int status = 200;
    json_t *reply = fake_logprobs_reply(self->kind, call, &status), *value;
    if (!reply) {
        fake_model_handle(call, &(struct fake_model){.logprobs = self->kind});
        return;
    }
    json_t *listed = json_at(reply, "choices.0.logprobs.top_logprobs.0");
    const char *token;
    json_object_foreach (json_at(call->body, "echo") ? NULL : listed, token, value)
        json_real_set(value, json_real_value(value) + self->shift);
    fake_send_json(call, status, reply);
}

START_TEST(a_shortlist_is_used_only_where_it_is_exact) {
    static const struct {
        struct skewed server;
        size_t requests;
    } cases[] = {{{FAKE_ECHO_TEXT, 0.1, 20}, 4}, {{FAKE_ECHO_TEXT, 0, 5}, 3}};
    write_letters("is,is", "[' A', ' B']");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct skewed context = cases[i].server;
        g_autoptr(fake_server) server = fake_server_start(skew_shortlists, &context, true);
        outcome_free(shell("rm -rf results"));
        json_decref(fake_run(server, "c.yaml", IN_TURN));
        ck_assert_uint_eq(count_weighings(server), cases[i].requests);
        g_autoptr(json_t) values = stored_field("loglikelihoods");
        assert_json_at(values, "q1/1", "[-2.02]");
    }
}
END_TEST

/* The oracle is the same server, when it refuses shortlists. */
START_TEST(shortlists_change_no_value_wherever_the_prompt_ends) {
    static const char *const endings[] = {"is", "is ", "long", "is:", "é", "is\\n", "a b"};
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_autoptr(GString) chosen = g_string_new("is");
    for (int i = 0; i < 14; i++)
        g_string_append_printf(chosen, ",%s",
                               endings[g_rand_int_range(random, 0, G_N_ELEMENTS(endings))]);
    write_letters(chosen->str, "[' A', ' B', '.', ' yes', 'noway', ' no']");
    json_t *found[2];
    for (size_t uses = 0; uses < 2; uses++) {
        struct skewed context = {weighers[_i].kind, 0, uses ? G_MAXINT : 1};
        g_autoptr(fake_server) server = fake_server_start(skew_shortlists, &context, false);
        outcome_free(shell("rm -rf results"));
        json_decref(fake_run(server, "c.yaml", "--api completions --concurrency 2"));
        found[uses] = json_pack("[oo]", stored_field("loglikelihoods"), stored_field("greedy"));
    }
    ck_assert(json_equal(found[0], found[1]));
    json_decref(found[0]);
    json_decref(found[1]);
}
END_TEST

enum mishap { MERGES_TWO_TOKENS, REFUSES_LISTS, LOSES_FIRST_CHOICE, NO_MISHAP };

/* The probe sees nothing amiss. */
static void fail_on_items(struct fake_call *call, void *context) {
    const char *prompt = json_text_at(call->body, "prompt");
    enum mishap mishap = prompt && *prompt == 'q' ? *(enum mishap *)context : NO_MISHAP;
    bool echoes = json_at(call->body, "echo");
    if (echoes ? mishap == LOSES_FIRST_CHOICE && g_str_has_suffix(prompt, "q1 is zz")
               : mishap == REFUSES_LISTS) {
        fake_send(call, 400, "", "{\"error\": \"no\"}");
        return;
    }
    int status = 200;
    json_t *reply = fake_logprobs_reply(FAKE_ECHO_TEXT, call, &status);
    if (!echoes && mishap == MERGES_TWO_TOKENS) {
        json_t *listed = json_at(reply, "choices.0.logprobs.top_logprobs.0");
        json_object_del(listed, " no");
        json_object_set_new(listed, " B", json_real(-15));
    }
    fake_send_json(call, status, reply);
}

START_TEST(a_list_that_has_merged_two_tokens_is_not_read) {
    write_letters("is,is", "[' A', ' B']");
    enum mishap mishap = MERGES_TWO_TOKENS;
    g_autoptr(fake_server) server = fake_server_start(fail_on_items, &mishap, false);
    json_decref(fake_run(server, "c.yaml", IN_TURN));
    g_autoptr(json_t) values = stored_field("loglikelihoods");
    assert_json_at(values, "q1/1", "[-2.02]");
}
END_TEST

START_TEST(lists_that_keep_failing_are_given_up) {
    g_autoptr(GString) endings = g_string_new("is");
    for (int i = 1; i < 40; i++)
        g_string_append(endings, ",is");
    write_letters(endings->str, "[' A', ' B']");
    enum mishap mishap = REFUSES_LISTS;
    g_autoptr(fake_server) server = fake_server_start(fail_on_items, &mishap, true);
    json_decref(fake_run(server, "c.yaml", IN_TURN));
    ck_assert_uint_eq(count_weighings(server), 2 * 40 + 33);
}
END_TEST

/* A prompt has two tokens, and three with a choice. */
START_TEST(a_resumed_run_counts_the_choices_and_the_list_that_it_keeps) {
    write_letters("is,is", "[' zz', ' B']");
    enum mishap mishap = LOSES_FIRST_CHOICE;
    g_autoptr(fake_server) server = fake_server_start(fail_on_items, &mishap, false);
    fake_run_fails(server, "c.yaml", IN_TURN, 3, "HTTP 400");
    mishap = NO_MISHAP;
    g_autoptr(json_t) summary = fake_run(server, "c.yaml", IN_TURN);
    assert_json_at(summary, "usage.reused", "3");
    assert_json_at(summary, "usage.requested", "1");
    ck_assert(number_at(summary, "usage.input_tokens") == 3 + 3 + 2 + 3);
    g_autofree char *command = fake_command(server, "c.yaml", IN_TURN " --resume --dry-run");
    g_autoptr(outcome) forecast = shell("%s", command);
    assert_contains(forecast->err, "4 replies reused");
}
END_TEST

START_TEST(a_dry_run_shows_one_request_for_letters) {
    write_letters("is", "[' A', ' long one', ' B']");
    g_autoptr(json_t) shown =
        shell_json("printf [; assay run c.yaml --model m --api completions "
                   "--base-url http://127.0.0.1:1 --dry-run | paste -sd, | tr -d '\\n'; echo ]");
    ck_assert_uint_eq(json_array_size(shown), 2);
    assert_json_at(shown, "0.body.prompt", "'q0 is'");
    assert_json_at(shown, "1.body.prompt", "'q0 is long one'");
}
END_TEST

/* ---- Samples -------------------------------------------------------------------------------- */

/* Each sample's text is its seed, and takes 2 tokens after a prompt of 10. */
struct sampler {
    json_int_t most;           /* samples that it gives */
    int refusal;               /* the status for more, or 0 where it gives fewer */
    bool shares_seed;          /* all samples of a request get one */
    bool is_llama;             /* it has `most` slots, and counts each sample apart */
    bool runs_together;        /* a stream's samples all have the index 0 */
    const char *third_ends_by; /* the reason for the third sample of a request */
    bool filters_first;        /* of several */
    bool reverses;             /* the list of choices */
};

static json_t *sampled_usage(json_int_t samples) {
    return json_pack("{si sI}", "prompt_tokens", 10, "completion_tokens", 2 * samples);
}

static void add_event(GString *stream, json_t *event) {
    g_string_append(stream, "data: ");
    json_append_line(stream, event);
    g_string_append_c(stream, '\n');
    json_decref(event);
}

/* The samples' pieces alternate. */
static void stream_samples(const struct sampler *self, struct fake_call *call, json_t *choices) {
    g_autoptr(GString) stream = g_string_new(NULL);
    size_t index;
    json_t *choice;
    json_array_foreach (choices, index, choice)
        add_event(stream, json_pack("{s[{si sO}]}", "choices", "index",
                                    self->runs_together ? 0 : (int)index, "delta",
                                    json_at(choice, "message")));
    json_array_foreach (choices, index, choice) {
        add_event(stream, json_pack("{s[{si sO}]}", "choices", "index",
                                    self->runs_together ? 0 : (int)index, "finish_reason",
                                    json_at(choice, "finish_reason")));
        if (self->is_llama)
            add_event(stream,
                      json_pack("{s[] so s{}}", "choices", "usage", sampled_usage(1), "timings"));
    }
    if (!self->is_llama)
        add_event(stream, json_pack("{s[] so}", "choices", "usage",
                                    sampled_usage((json_int_t)json_array_size(choices))));
    fake_send(call, 200, "Content-Type: text/event-stream\r\n", stream->str);
}

static void sample(struct fake_call *call, void *context) {
    const struct sampler *self = context;
    json_int_t asked = MAX(json_integer_value(json_at(call->body, "n")), 1);
    if (!call->body || (asked > self->most && self->refusal)) {
        int status = call->body ? self->refusal : self->is_llama ? 200 : 404;
        fake_send_json(call, status, json_pack("{sI}", "total_slots", self->most));
        return;
    }
    g_autoptr(json_t) choices = json_array();
    for (json_int_t i = 0; i < MIN(asked, self->most); i++) {
        json_int_t seed = json_integer_value(json_at(call->body, "seed")) + i * !self->shares_seed;
        const char *reason = i == 2 && self->third_ends_by ? self->third_ends_by : "stop";
        if (i == 0 && asked > 1 && self->filters_first)
            reason = "content_filter";
        json_t *message =
            json_pack("{so s[{si s{ss so}}]}", "content", json_sprintf("%d", (int)seed),
                      "tool_calls", "index", 0, "function", "name", "f", "arguments",
                      json_sprintf("{\"seed\": %d}", (int)seed));
        json_array_insert_new(
            choices, self->reverses ? 0 : (size_t)i,
            json_pack("{sI so ss}", "index", i, "message", message, "finish_reason", reason));
    }
    if (json_at(call->body, "stream"))
        stream_samples(self, call, choices);
    else
        fake_send_json(call, 200,
                       json_pack("{sO so}", "choices", choices, "usage",
                                 sampled_usage(self->is_llama ? 1 : MIN(asked, self->most))));
}

/* New: the `n` of each request for an item. */
static json_t *sizes_asked(fake_server *server) {
    g_autoptr(json_t) bodies = bodies_at(server, "/completions");
    json_t *sizes = json_array(), *body;
    size_t index;
    json_array_foreach (bodies, index, body)
        if (strchr(json_text_at(body, "messages.0.content"), '+'))
            json_array_append_new(sizes,
                                  json_integer(MAX(json_integer_value(json_at(body, "n")), 1)));
    return sizes;
}

static void assert_own_seeds(const char *item, int samples) {
    g_autoptr(json_t) texts = stored_field("prediction");
    g_autoptr(json_t) seeds = stored_field("tool_calls.0.arguments.seed");
    for (int i = 0; i < samples; i++) {
        g_autofree char *key = g_strdup_printf("%s/%d", item, i);
        g_autofree char *text = g_strdup_printf("'%d'", 50 + i);
        assert_json_at(texts, key, text);
        ck_assert_int_eq(json_integer_value(json_at(seeds, key)), 50 + i);
    }
}

#define SEEDED "--concurrency 1 --seed 50 --n-samples "

static const struct {
    struct sampler server;
    const char *options, *sizes, *input_tokens;
} samplers[] = {
    {{128}, "", "[4,4]", "20"},
    /* A sample's 20 tokens cost 1, and a sixteenth of 40 covers two. */
    {{128}, "--input-price 0 --output-price 50000 --max-cost 40", "[2,2,2,2]", "40"},
    {{128}, "--stream", "[4,4]", "20"},
    {{128, .reverses = true}, "", "[4,4]", "20"},
    {{1}, "", "[1,1,1,1,1,1,1,1]", "80"},
    {{3}, "", "[4,1,3,1]", "40"},
    {{2, 400}, "", "[4,2,2,2,2]", "40"},
    {{2, 500}, "--limit 1", "[4,2,2]", "20"},
    {{2, 400, .is_llama = true}, "", "[2,2,2,2]", "40"},
    {{128, .shares_seed = true}, "", "[1,1,1,1,1,1,1,1]", "80"},
    {{128}, "--extra-body '{\"n\": null}'", "[1,1,1,1,1,1,1,1]", "80"},
};

START_TEST(samples_share_a_request_as_far_as_the_server_lets_them) {
    write_sums(2, 0, "");
    struct sampler context = samplers[_i].server;
    g_autoptr(fake_server) server = fake_server_start(sample, &context, true);
    g_autofree char *options = g_strconcat(SEEDED "4 ", samplers[_i].options, NULL);
    g_autoptr(json_t) summary = fake_run(server, "sums.yaml", options), sizes = sizes_asked(server);
    assert_json_at(sizes, "", samplers[_i].sizes);
    assert_json_at(summary, "usage.input_tokens", samplers[_i].input_tokens);
    bool has_both = !strstr(options, "--limit");
    assert_json_at(summary, "usage.output_tokens", has_both ? "16" : "8");
    assert_own_seeds(has_both ? "q1" : "q0", 4);
}
END_TEST

START_TEST(a_server_that_ignores_or_muddles_n_is_found_out_without_a_seed) {
    write_sums(2, 0, "");
    struct sampler context = {_i ? 128 : 1, .runs_together = _i};
    g_autoptr(fake_server) server = fake_server_start(sample, &context, true);
    json_decref(fake_run(server, "sums.yaml", "--concurrency 1 --n-samples 2 --stream"));
    g_autoptr(json_t) sizes = sizes_asked(server), texts = stored_field("prediction");
    assert_json_at(sizes, "", _i ? "[2,1,1,1,1]" : "[2,1,1,1]");
    assert_json_at(texts, "", "{'q0/0':'0', 'q0/1':'0', 'q1/0':'0', 'q1/1':'0'}");
}
END_TEST

START_TEST(each_sample_has_its_own_ending_and_a_run_asks_only_for_those_it_lacks) {
    write_sums(1, 0, "");
    struct sampler context = {128, .third_ends_by = "content_filter"};
    g_autoptr(fake_server) server = fake_server_start(sample, &context, true);
    fake_run_fails(server, "sums.yaml", SEEDED "4", 3, "content_filter");
    g_autoptr(json_t) first = sizes_asked(server);
    assert_json_at(first, "", "[4]");

    /* The filtered one, and then three more, of which the last is aborted and asked for alone. */
    context.third_ends_by = "abort";
    g_autoptr(json_t) summary = fake_run(server, "sums.yaml", SEEDED "7 --resume");
    g_autoptr(json_t) second = sizes_asked(server);
    assert_json_at(second, "", "[1,3,1]");
    assert_json_at(summary, "usage.reused", "3");
    assert_json_at(summary, "usage.output_tokens", "18");
    assert_own_seeds("q0", 7);
}
END_TEST

START_TEST(a_shared_replys_tokens_outlast_its_first_sample) {
    write_sums(1, 0, "");
    struct sampler context = {128, .filters_first = true};
    g_autoptr(fake_server) server = fake_server_start(sample, &context, false);
    fake_run_fails(server, "sums.yaml", SEEDED "4", 3, "content_filter");
    g_autoptr(json_t) summary = fake_run(server, "sums.yaml", SEEDED "4");
    assert_json_at(summary, "usage.input_tokens", "20");
    assert_json_at(summary, "usage.output_tokens", "10");
}
END_TEST

START_TEST(samples_whose_tokens_are_scored_go_apart) {
    write_sums(1, 0, "scorers: {brief: {check: tokens, max: 2}}\nmetrics: [brief]");
    g_autoptr(fake_server) server = fake_server_start(sample, &(struct sampler){128}, true);
    g_autoptr(json_t) summary = fake_run(server, "sums.yaml", "--n-samples 2");
    g_autoptr(json_t) sizes = sizes_asked(server);
    assert_json_at(sizes, "", "[1,1]");
    assert_json_at(summary, "metrics.brief.value", "1");
}
END_TEST

/* ---- Prefixes ------------------------------------------------------------------------------- */

enum { SUBJECTS = 3, SYSTEM_BYTES = 1500 };

/* Items take the subjects in turn, and each subject has a long system prompt of its letter. */
static void write_subjects(size_t items, size_t subjects) {
    g_autoptr(GString) rows = g_string_new(NULL);
    for (size_t i = 0; i < items; i++) {
        g_autofree char *system = g_strnfill(SYSTEM_BYTES, (char)('a' + i % subjects));
        g_string_append_printf(rows, "{'id': 'q%zu', 's': '%s', 'q': '%zu + 1', 'answer': '%zu'}\n",
                               i, system, i, i + 1);
    }
    write_matching_task(rows->str,
                        "system: '{{s}}'\nprompt: '{{q}}'\nextract: {pattern: 'is (\\d+)'}");
}

/* A prefix is cached once a reply to it has left. */
struct cache {
    json_int_t slots; /* as llama-server, or 0 */
    gint is_cached[SUBJECTS], misses, active[SUBJECTS], crowded;
};

static void answer_from_cache(struct fake_call *call, void *context) {
    struct cache *self = context;
    if (!call->body) {
        fake_send_json(call, self->slots ? 200 : 404,
                       json_pack("{sI}", "total_slots", self->slots));
        return;
    }
    size_t subject = (size_t)(*json_text_at(call->body, "messages.0.content") - 'a');
    g_atomic_int_add(&self->misses, !g_atomic_int_get(&self->is_cached[subject]));
    g_atomic_int_add(&self->crowded, g_atomic_int_add(&self->active[subject], 1) > 0);
    g_usleep(2000);
    g_atomic_int_set(&self->is_cached[subject], 1);
    g_atomic_int_add(&self->active[subject], -1);
    fake_model_handle(call, &(struct fake_model){0});
}

START_TEST(items_that_share_a_prefix_go_together) {
    write_subjects(9, SUBJECTS);
    g_autoptr(fake_server) server = fake_server_start(answer_from_cache, &(struct cache){0}, true);
    json_decref(fake_run(server, "t.yaml", "--concurrency 1"));
    g_autoptr(json_t) bodies = bodies_at(server, "/completions");
    for (size_t i = 0; i < 9; i++)
        ck_assert_int_eq(*json_text_at(json_array_get(bodies, i), "messages.0.content"),
                         'a' + (int)i / 3);
}
END_TEST

START_TEST(a_prefix_is_read_once) {
    write_subjects(60, SUBJECTS);
    struct cache cache = {.slots = _i ? 4 : 0};
    g_autoptr(fake_server) server = fake_server_start(answer_from_cache, &cache, false);
    g_autoptr(json_t) summary = fake_run(server, "t.yaml", "");
    assert_json_at(summary, "metrics.exact_match.value", "0.75");
    ck_assert_int_eq(cache.misses, SUBJECTS);
    /* These families are too small to pay for a second slot. */
    ck_assert(!cache.slots || !cache.crowded);
}
END_TEST

static void refuse_marks(struct fake_call *call, void *refuses) {
    if (*(bool *)refuses && json_at(call->body, "system.0.cache_control"))
        fake_send(call, 400, "", "{\"error\": {\"message\": \"cache_control: unknown field\"}}");
    else
        fake_model_handle(call, &(struct fake_model){0});
}

START_TEST(only_what_is_shared_is_marked_for_anthropics_cache) {
    write_subjects(4, SUBJECTS);
    bool refuses = false;
    g_autoptr(fake_server) server = fake_server_start(refuse_marks, &refuses, true);
    json_decref(fake_run(server, "t.yaml", "--api anthropic --concurrency 1 --limit 3"));
    g_autoptr(json_t) apart = bodies_at(server, "/messages");
    ck_assert(json_text_at(apart, "0.system"));

    /* The first item now shares its system prompt, and keeps its reply. */
    g_autoptr(json_t) summary = fake_run(server, "t.yaml", "--api anthropic --resume");
    assert_json_at(summary, "usage.reused", "3");
    g_autoptr(json_t) shared = bodies_at(server, "/messages");
    assert_json_at(shared, "0.system.0.cache_control", "{'type': 'ephemeral'}");
    assert_json_at(shared, "0.messages.0.content", "'3 + 1'");

    refuses = true;
    g_autoptr(json_t) unmarked = fake_run(server, "t.yaml", "--api anthropic --name other");
    assert_json_at(unmarked, "metrics.exact_match.value", "0.75");
}
END_TEST

START_TEST(a_batch_marks_the_prompt_that_samples_share) {
    write_subjects(2, 1);
    g_autoptr(json_t) line = shell_json("assay run t.yaml --model m --api anthropic --n-samples 2 "
                                        "--write-batch b.jsonl && head -1 b.jsonl");
    assert_json_at(line, "params.system.0.cache_control.type", "'ephemeral'");
    assert_json_at(line, "params.messages.0.content",
                   "[{'type': 'text', 'text': '0 + 1', 'cache_control': {'type': 'ephemeral'}}]");
    g_autoptr(json_t) chat = shell_json("assay run t.yaml --model m --n-samples 2 "
                                        "--write-batch c.jsonl && sed -n 4p c.jsonl");
    ck_assert(json_at(chat, "body.messages") && !json_at(chat, "body.n"));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, single_tokens_share_a_request_and_the_rest_are_weighed_alone, 0,
                        G_N_ELEMENTS(weighers));
    tcase_add_test(tests, a_shortlist_is_used_only_where_it_is_exact);
    tcase_add_loop_test(tests, shortlists_change_no_value_wherever_the_prompt_ends, 0,
                        G_N_ELEMENTS(weighers));
    tcase_add_test(tests, a_list_that_has_merged_two_tokens_is_not_read);
    tcase_add_test(tests, lists_that_keep_failing_are_given_up);
    tcase_add_test(tests, a_resumed_run_counts_the_choices_and_the_list_that_it_keeps);
    tcase_add_test(tests, a_dry_run_shows_one_request_for_letters);
    tcase_add_loop_test(tests, samples_share_a_request_as_far_as_the_server_lets_them, 0,
                        G_N_ELEMENTS(samplers));
    tcase_add_loop_test(tests, a_server_that_ignores_or_muddles_n_is_found_out_without_a_seed, 0,
                        2);
    tcase_add_test(tests, each_sample_has_its_own_ending_and_a_run_asks_only_for_those_it_lacks);
    tcase_add_test(tests, a_shared_replys_tokens_outlast_its_first_sample);
    tcase_add_test(tests, samples_whose_tokens_are_scored_go_apart);
    tcase_add_test(tests, items_that_share_a_prefix_go_together);
    tcase_add_loop_test(tests, a_prefix_is_read_once, 0, 2);
    tcase_add_test(tests, only_what_is_shared_is_marked_for_anthropics_cache);
    tcase_add_test(tests, a_batch_marks_the_prompt_that_samples_share);
}
