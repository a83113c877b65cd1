#include "model/logprobs/probe.h"

#include "base/terminal.h"
#include "model/logprobs/echo.h"
#include "model/logprobs/forcing.h"
#include "model/logprobs/shortlist.h"
#include "model/pass/pass.h"
#include "task/task.h"

#include <string.h>

#define SAMPLE "One, two, three, four"

/* Behind a balancer, one reply does not show what the others will do. */
enum { TRIES = 4 };

/* Beginning-of-text tokens of well-known vocabularies. */
static const char *const start_tokens[] = {
    "<|im_start|>", "<|endoftext|>", "<s>", "<|begin_of_text|>", "<bos>", "<|startoftext|>",
};

struct prober {
    struct probe *found;
    client *http;
    struct fault fault; /* of the latest request */
};

/* llama-server, vLLM and SGLang each read their own names for these and ignore the others'. */
json_t *tokenize_request(const endpoint *target, const json_t *text, bool with_start) {
    return json_pack("{ss sO sO sb sb}", "model", target->options.model, "prompt", text, "content",
                     text, "add_special_tokens", with_start, "add_special", with_start);
}

json_t *tokenize_reply(const json_t *reply) {
    json_t *ids = json_object_get(reply, "tokens"), *id;
    size_t index;
    json_array_foreach (ids, index, id)
        if (!json_is_integer(id))
            return NULL;
    return json_is_array(ids) ? json_incref(ids) : NULL;
}

size_t props_slots(const json_t *props) {
    return (size_t)MAX(json_integer_value(json_object_get(props, "total_slots")), 0);
}

static json_t *tokenize(struct prober *self, const char *text, bool with_start) {
    g_autoptr(json_t) string = json_string(text);
    g_autoptr(json_t) request = tokenize_request(self->found->target, string, with_start);
    g_autoptr(json_t) reply = client_ask(self->http, ROUTE_TOKENIZE, request, &self->fault);
    return tokenize_reply(reply);
}

/* New: a reply that covers the prompt, or NULL. */
static json_t *try_echo(struct prober *self, const json_t *prompt) {
    g_autoptr(json_t) request = echo_request(self->found->target, prompt);
    for (int attempt = 0; attempt < TRIES; attempt++) {
        g_autoptr(json_t) reply = client_ask(self->http, ROUTE_MAIN, request, &self->fault);
        if (!reply || echo_read(reply).prompt_entries > 1)
            return g_steal_pointer(&reply);
    }
    return NULL;
}

/* For a model that adds no start token, llama-cpp-python pairs each token with the prediction that
 * follows it. The prompt's last entry then ranks the generated token, which has none of its own. */
static bool is_shifted(const json_t *reply) {
    const char *text = json_text_at(reply, "choices.0.text");
    const char *generated = text ? strstr(text, SAMPLE) : NULL;
    if (!generated || !*(generated += strlen(SAMPLE)))
        return false;
    const json_t *logprobs = json_at(reply, "choices.0.logprobs");
    return g_strcmp0(json_text_at(logprobs, "tokens.-1"), generated) != 0 &&
           json_object_get(json_at(logprobs, "top_logprobs.-1"), generated);
}

static bool find_aligning_start(struct prober *self, GError **error) {
    for (size_t i = 0; i < G_N_ELEMENTS(start_tokens); i++) {
        g_autoptr(json_t) prompt = json_sprintf("%s" SAMPLE, start_tokens[i]);
        g_autoptr(json_t) reply = try_echo(self, prompt);
        if (reply && !is_shifted(reply)) {
            self->found->start = start_tokens[i];
            warn("this server's log-probabilities are right only after a start token, so every "
                 "prompt will begin with %s; scores can differ much from another server's",
                 start_tokens[i]);
            return true;
        }
    }
    return fail(error, STATUS_FAILURE,
                "this server gives each token the log-probability meant for the next; "
                "use llama-server, vLLM or SGLang");
}

/* New: --prefix, else `usual`. */
static char *prefix_or(const struct probe *found, const char *usual) {
    return found->prefix && *found->prefix ? task_unescape_option(found->prefix) : g_strdup(usual);
}

/* A text's first token has a value only if something precedes it. */
static void choose_text_lead(struct probe *found, const json_t *reply) {
    struct echo echo = echo_read(reply);
    bool scores_first =
        g_strcmp0(echo_token(&echo, 1), "One") == 0 || g_strcmp0(echo_token(&echo, 1), " One") == 0;
    g_autofree char *prefix = prefix_or(found, scores_first ? "" : "\n");
    found->lead = g_strconcat(found->start, prefix, NULL);
}

/* The tokeniser's own start token; else, as lm-evaluation-harness has it, the model's first or last
 * token where `props` names them; else a newline. */
static bool choose_lead_ids(struct prober *self, const json_t *sample_ids, const json_t *props) {
    struct probe *found = self->found;
    g_autoptr(json_t) started = tokenize(self, SAMPLE, true);
    json_t *first = json_array_get(started, 0);
    found->plain_id = json_incref(json_array_get(sample_ids, 0));
    found->start_ids = json_equal(first, found->plain_id) ? json_array() : json_pack("[O]", first);
    const json_t *named = json_object_get(props, "bos_token");
    if (!json_string_length(named))
        named = json_object_get(props, "eos_token");
    const char *usual = json_string_length(named) ? json_string_value(named) : "\n";
    g_free(found->lead);
    found->lead = prefix_or(found, json_array_size(found->start_ids) ? "" : usual);
    g_autoptr(json_t) prefix_ids = *found->lead ? tokenize(self, found->lead, false) : json_array();
    found->lead_ids = json_copy(found->start_ids);
    return json_array_extend(found->lead_ids, prefix_ids) == 0 && json_array_size(found->lead_ids);
}

static bool fail_tokenizer(GError **error) {
    return fail(error, STATUS_FAILURE, "the server's /tokenize answers only some requests");
}

static bool settle_echo(struct prober *self, const json_t *reply, bool windows, GError **error) {
    if (is_shifted(reply) && !find_aligning_start(self, error))
        return false;
    choose_text_lead(self->found, reply);
    g_autoptr(json_t) ids = windows && !*self->found->start ? tokenize(self, SAMPLE, false) : NULL;
    g_autoptr(json_t) by_ids = json_array_size(ids) ? try_echo(self, ids) : NULL;
    self->found->method = by_ids ? BY_ECHOED_IDS : BY_ECHOED_TEXT;
    return !by_ids || choose_lead_ids(self, ids, NULL) || fail_tokenizer(error);
}

/* The first token is an unlikely successor to the sample, so getting it back shows the forcing. */
static bool can_force(struct prober *self, const json_t *ids) {
    const json_t *token = json_array_get(ids, 0);
    g_autoptr(json_t) request = forcing_request(self->found->target, ids, token, 1);
    for (int attempt = 0; attempt < TRIES; attempt++) {
        g_autoptr(json_t) reply = client_ask(self->http, ROUTE_COMPLETION, request, &self->fault);
        if (!reply || json_equal(json_at(reply, "completion_probabilities.0.id"), token))
            return reply;
    }
    return false;
}

static bool settle_forcing(struct prober *self, GError **error) {
    g_autofree char *why = g_strdup(self->fault.kind ? self->fault.message : "it ignores `echo`");
    g_autoptr(json_t) ids = tokenize(self, SAMPLE, false);
    if (!json_array_size(ids) || !can_force(self, ids))
        return bad_input(error,
                         "this server cannot give the log-probabilities of a text (%s); "
                         "use vLLM, SGLang, llama-server or llama-cpp-python, or for multiple "
                         "choice use --api chat",
                         why);
    self->found->method = BY_FORCING;
    g_autoptr(json_t) props = client_ask(self->http, ROUTE_PROPS, NULL, &self->fault);
    /* More texts than slots would push each other out of the prompt cache at every token. */
    self->found->slots = props_slots(props);
    if (self->found->slots)
        client_limit(self->http, self->found->slots);
    return choose_lead_ids(self, ids, props) || fail_tokenizer(error);
}

bool probe_run(struct probe *self, client *http, bool windows, GError **error) {
    probe_clear(self);
    struct prober prober = {.found = self, .http = http};
    g_autoptr(json_t) sample = json_string(SAMPLE);
    g_autoptr(json_t) reply = try_echo(&prober, sample);
    bool settled;
    if (reply)
        settled = settle_echo(&prober, reply, windows, error);
    else if (!prober.fault.kind || prober.fault.kind == FAULT_REJECTED)
        settled = settle_forcing(&prober, error);
    else
        settled = fail_endpoint(self->target, &prober.fault, error);
    fault_clear(&prober.fault);
    return settled;
}

void probe_clear(struct probe *self) {
    g_free(self->lead);
    g_clear_pointer(&self->shortlists, shortlists_free);
    json_decref(self->start_ids);
    json_decref(self->lead_ids);
    json_decref(self->plain_id);
    *self = (struct probe){.target = self->target, .prefix = self->prefix, .start = ""};
}
