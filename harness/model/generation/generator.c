#include "model/generation/generator.h"

#include "model/pass/usage.h"
#include "model/reply.h"

#include <math.h>
#include <string.h>

enum {
    SMALLEST_ALLOWANCE = 256,
    LONG_PROMPT_WORDS = 64,
    SMALLEST_CONTEXT = 512,
    MOST_BYTES_A_TOKEN = 5,
};

struct generating {
    struct exchange exchange;
    struct generator *generator;
    json_t *base;     /* the dialect's body, without sampling fields */
    size_t allowance; /* for thinking */
    quirks asked_under;
    json_t *dropped;
    json_t *superseded; /* a first reply that thinking cut short */
};

struct generator generator_for(const endpoint *target, const struct sampling *sampling,
                               bool batch) {
    return (struct generator){target, sampling, batch,
                              quirks_expected(target, sampling->thinks, batch)};
}

/* ---- Requests ------------------------------------------------------------------------------- */

/* A stop that fires while a model thinks destroys the answer, and a chat model ends by itself. So
 * the server gets stops only where it would run on, or where we will not see the reply. */
static void add_stops(const struct generator *self, json_t *body) {
    const struct dialect *dialect = self->target->dialect;
    if ((self->known & QUIRK_THINKS) || !(dialect->continues_text || self->batch))
        return;
    g_autoptr(json_t) stops = json_array();
    size_t index;
    json_t *stop;
    json_array_foreach (self->sampling->stops, index, stop) {
        bool blank = strspn(json_string_value(stop), " \t\r\n") == json_string_length(stop);
        if (json_array_size(stops) < dialect->most_stops && !(blank && dialect->no_blank_stops))
            json_array_append(stops, stop);
    }
    if (json_array_size(stops))
        json_object_set(body, dialect->stop_field, stops);
}

static void add_token_limit(const struct generator *self, size_t allowance, json_t *body) {
    const char *field = self->target->options.max_tokens_field;
    if (!field)
        field = self->known & QUIRK_NEW_TOKEN_FIELD ? "max_completion_tokens" : "max_tokens";
    size_t tokens = self->sampling->max_tokens + (self->known & QUIRK_THINKS ? allowance : 0);
    json_object_set_new(body, field, json_integer((json_int_t)tokens));
}

static void add_sampling(const struct generator *self, size_t sample, json_t *body) {
    const struct sampling *sampling = self->sampling;
    const struct dialect *dialect = self->target->dialect;
    json_object_set_new(body, "temperature", json_real(sampling->temperature));
    if (!isnan(sampling->top_p))
        json_object_set_new(body, "top_p", json_real(sampling->top_p));
    if (!isnan(sampling->seed) && dialect->seed_field)
        json_object_set_new(body, dialect->seed_field,
                            json_integer((json_int_t)sampling->seed + (json_int_t)sample));
    if (self->target->pacing->stream && !self->batch) {
        json_object_set_new(body, "stream", json_true());
        if (dialect->asks_for_usage)
            json_object_set_new(body, "stream_options", json_pack("{sb}", "include_usage", true));
    }
}

/* New. Each sample is a request of its own, because several servers ignore `n`. */
static json_t *complete_body(const struct generator *self, json_t *base, size_t sample,
                             size_t allowance, json_t **dropped) {
    const struct dialect *dialect = self->target->dialect;
    json_t *body = json_copy(base);
    *dropped = NULL;
    if (!dialect->templated) {
        add_token_limit(self, allowance, body);
        add_sampling(self, sample, body);
        add_stops(self, body);
        *dropped = quirks_drop_fields(self->known, body);
        if (!isnan(self->sampling->seed) && !dialect->seed_field)
            json_array_append_new(*dropped, json_string("seed"));
    }
    body_extend(body, self->target->extra_body);
    return body;
}

static size_t full_allowance(const struct generator *self) {
    double budget = json_number_value(json_at(self->target->extra_body, "thinking.budget_tokens"));
    return budget >= 1 && budget <= G_MAXINT32 ? (size_t)budget : self->sampling->reasoning_tokens;
}

json_t *generator_request(const struct generator *self, json_t *base, size_t sample) {
    g_autoptr(json_t) dropped = NULL;
    return complete_body(self, base, sample, full_allowance(self), &dropped);
}

json_t *generator_left_out(const struct generator *self) {
    json_t *dropped;
    g_autoptr(json_t) base = json_object();
    g_autoptr(json_t) body = complete_body(self, base, 0, 0, &dropped);
    const json_t *sent = json_object_get(body, self->target->dialect->stop_field);
    if (json_array_size(sent) < json_array_size(self->sampling->stops))
        json_array_append_new(dropped, json_string("stop"));
    return dropped;
}

static json_t *compose(struct exchange *exchange, enum route *route G_GNUC_UNUSED) {
    struct generating *self = (struct generating *)exchange;
    self->asked_under = self->generator->known;
    json_decref(self->dropped);
    return complete_body(self->generator, self->base, exchange->key.sample, self->allowance,
                         &self->dropped);
}

static bool adapt(struct exchange *exchange, const struct fault *fault) {
    struct generating *self = (struct generating *)exchange;
    if (self->generator->target->dialect->templated)
        return false;
    quirks learnt = quirks_from_refusal(fault, self->asked_under);
    self->generator->known |= learnt;
    if (learnt)
        return true;
    /* Our own allowance must not be what makes a request too large. */
    bool too_large = fault->kind == FAULT_TOO_LONG ||
                     (fault->kind == FAULT_REJECTED && fault_says(fault, "max_\\w*tokens"));
    if (!too_large || !(self->asked_under & QUIRK_THINKS) || !self->allowance)
        return false;
    self->allowance = self->allowance > SMALLEST_ALLOWANCE ? self->allowance / 2 : 0;
    return true;
}

/* ---- Replies -------------------------------------------------------------------------------- */

struct prompt_size {
    size_t words, bytes;
};

static void measure_text(const json_t *string, struct prompt_size *size) {
    const char *text = json_string_value(string);
    size_t bytes = json_string_length(string);
    for (size_t i = 1; i < bytes; i++)
        size->words += text[i - 1] == ' ' && text[i] != ' ';
    size->bytes += bytes;
}

static struct prompt_size measure_prompt(const json_t *body) {
    struct prompt_size size = {0};
    measure_text(json_object_get(body, "prompt"), &size);
    measure_text(json_object_get(body, "system"), &size);
    size_t index;
    const json_t *message;
    json_array_foreach (json_object_get(body, "messages"), index, message)
        measure_text(json_object_get(message, "content"), &size);
    return size;
}

/* Some servers cut a prompt to fit and say nothing. The signs are far fewer tokens than words, or
 * a count that is just a context's size. A server whose counts are all tiny is not counting. */
static bool prompt_was_cut(struct generating *self, size_t tokens) {
    struct prompt_size size = measure_prompt(self->base);
    if (!tokens || size.words < LONG_PROMPT_WORDS)
        return false;
    if (tokens * 4 < size.words * 3)
        return tokens >= SMALLEST_CONTEXT || self->generator->counts_tokens;
    self->generator->counts_tokens = true;
    bool fills_context = tokens >= SMALLEST_CONTEXT * 4 && (tokens & (tokens - 1)) == 0;
    return fills_context && size.bytes > tokens * MOST_BYTES_A_TOKEN;
}

static bool finished_by(const json_t *fields, const char *reason) {
    return g_strcmp0(json_text_at(fields, "finish_reason"), reason) == 0;
}

static void find_fault(struct generating *self, json_t *fields, struct fault *fault) {
    const char *error = json_text_at(fields, "error");
    size_t tokens = (size_t)json_integer_value(json_at(fields, "usage.input_tokens"));
    if (finished_by(fields, "content_filter")) {
        fault_set(fault, FAULT_ITEM, "%s", error);
    } else if (error) {
        /* A service that answers without the path will do so again. */
        bool templated = self->generator->target->dialect->templated;
        fault_set(fault, templated ? FAULT_REJECTED : FAULT_PASSING, "%s", error);
    } else if (prompt_was_cut(self, tokens)) {
        fault_set(fault, FAULT_DOUBTFUL,
                  "the server read only %zu tokens of a longer prompt; give it a larger context",
                  tokens);
        json_object_set(fields, "partial", json_object_get(fields, "prediction"));
        json_object_del(fields, "prediction");
    }
}

/* A chat reply that used up its tokens and shows nothing has spent them out of sight. */
static bool shows_thinking(const struct dialect *dialect, const json_t *fields) {
    if (json_object_get(fields, "reasoning") || json_at(fields, "usage.reasoning_tokens"))
        return true;
    return !dialect->continues_text && finished_by(fields, "length") &&
           !json_string_length(json_object_get(fields, "prediction")) &&
           !json_object_get(fields, "tool_calls");
}

/* Whether the model turned out to think, and lost its answer to limits meant for the answer. */
static bool thinking_was_cut(struct generating *self, const json_t *fields) {
    const struct dialect *dialect = self->generator->target->dialect;
    if (shows_thinking(dialect, fields))
        self->generator->known |= QUIRK_THINKS;
    if (!(self->generator->known & ~self->asked_under & QUIRK_THINKS))
        return false;
    if (finished_by(fields, "length"))
        return self->allowance > 0;
    return dialect->continues_text && json_array_size(self->generator->sampling->stops) &&
           !json_string_length(json_object_get(fields, "prediction"));
}

/* Takes the fields of the latest reply, and keeps the tokens that earlier ones cost. */
static void replace_fields(struct generating *self, json_t *fields) {
    usage_add_tokens(fields, json_object_get(self->exchange.fields, "usage"));
    json_decref(self->exchange.fields);
    self->exchange.fields = fields;
    json_object_set(fields, "superseded", self->superseded);
    if (json_array_size(self->dropped))
        json_object_set(fields, "dropped", self->dropped);
}

static bool receive(struct exchange *exchange, const json_t *reply, struct fault *fault) {
    struct generating *self = (struct generating *)exchange;
    const struct generator *generator = self->generator;
    json_t *fields = generator->target->dialect->decode(generator->target, reply);
    find_fault(self, fields, fault);
    bool again = !fault->kind && thinking_was_cut(self, fields);
    if (again) {
        self->superseded = json_deep_copy(fields);
        json_object_del(fields, "prediction");
    }
    replace_fields(self, fields);
    if (again || fault->kind)
        return again;
    reply_apply_stops(fields, generator->sampling->stops);
    return false;
}

static void clear(struct exchange *exchange) {
    struct generating *self = (struct generating *)exchange;
    json_decref(self->base);
    json_decref(self->dropped);
    json_decref(self->superseded);
}

struct exchange *generator_ask(struct generator *self, json_t *base, struct output_key key) {
    static const struct exchange_type type = {compose, receive, adapt, clear};
    struct generating *made = exchange_new(sizeof *made, &type, key);
    made->generator = self;
    made->base = json_incref(base);
    made->allowance = full_allowance(self);
    return &made->exchange;
}
