#include "model/logprobs/echo.h"

#include "model/logprobs/shortlist.h"
#include "model/pass/usage.h"
#include "model/reply.h"

#include <string.h>

/* A server may run past max_tokens to complete a character. */
enum { MOST_GENERATED = 4 };

struct echoing {
    struct span_exchange base;
    json_t *whole_reply; /* kept while the context's tokens are counted */
};

/* max_tokens is 1 because 0 is refused by some servers and means no limit to others. */
json_t *echo_request(const endpoint *target, const json_t *prompt) {
    json_t *body =
        json_pack("{ss sO sb si si si}", "model", target->options.model, "prompt", prompt, "echo",
                  true, "logprobs", 1, "max_tokens", 1, "temperature", 0);
    body_extend(body, target->extra_body);
    return body;
}

struct echo echo_read(const json_t *reply) {
    const json_t *logprobs = json_at(reply, "choices.0.logprobs");
    struct echo self = {.tokens = json_object_get(logprobs, "tokens"),
                        .values = json_object_get(logprobs, "token_logprobs"),
                        .likeliest = json_object_get(logprobs, "top_logprobs"),
                        .content = json_object_get(logprobs, "content")};
    self.entries = json_array_size(self.values ? self.values : self.content);
    const json_t *reported = json_at(reply, "usage.completion_tokens");
    size_t generated = json_is_integer(reported) ? (size_t)json_integer_value(reported) : 1;
    self.prompt_entries =
        self.entries - MIN(self.entries, generated > MOST_GENERATED ? 1 : generated);
    return self;
}

const char *echo_token(const struct echo *self, size_t entry) {
    return self->values ? json_string_value(json_array_get(self->tokens, entry))
                        : json_text_at(json_array_get(self->content, entry), "token");
}

const json_t *echo_value(const struct echo *self, size_t entry) {
    return self->values ? json_array_get(self->values, entry)
                        : json_object_get(json_array_get(self->content, entry), "logprob");
}

json_t *echo_likeliest(const struct echo *self, size_t entry) {
    return self->values ? json_array_get(self->likeliest, entry)
                        : json_object_get(json_array_get(self->content, entry), "top_logprobs");
}

bool echo_covers(size_t entries, size_t wanted, struct fault *fault) {
    if (entries < wanted)
        fault_set(fault, FAULT_PASSING, "the reply's log-probabilities do not cover the prompt");
    return entries >= wanted;
}

json_t *echo_text(const struct span_exchange *self, size_t end) {
    const struct span *span = &self->span;
    bool leads = span->cut == span->from || (!span->summed && span->from == 0);
    const char *before = leads ? self->probe->lead : self->probe->start;
    return json_pack("s+%", before, json_string_value(span->whole) + span->from, end - span->from);
}

static json_t *compose(struct exchange *exchange, enum route *route G_GNUC_UNUSED) {
    const struct echoing *self = (struct echoing *)exchange;
    const struct span *span = &self->base.span;
    g_autoptr(json_t) prompt =
        json_is_array(span->whole)
            ? span_ids(span, span->end)
            : echo_text(&self->base, self->whole_reply ? span->cut : span->end);
    return echo_request(self->base.probe->target, prompt);
}

static bool take_values(struct span_exchange *self, const struct echo *echo, size_t first,
                        size_t end, struct fault *fault) {
    json_array_clear(self->values);
    for (size_t entry = first; entry < end; entry++)
        if (!span_add_value(self, echo_value(echo, entry), echo_likeliest(echo, entry), fault))
            return false;
    span_conclude(self);
    return true;
}

/* Finds the entry at which the scored text begins, if the last tokens spell it exactly. */
static bool spell_backwards(const struct span *span, const struct echo *echo, size_t *first) {
    const char *text = json_string_value(span->whole);
    size_t end = span->end, entry = echo->prompt_entries;
    while (end > span->cut && entry > 0) {
        const char *token = echo_token(echo, --entry);
        size_t size = token ? strlen(token) : 0;
        if (!size || size > end - span->cut || memcmp(text + end - size, token, size) != 0)
            return false;
        end -= size;
    }
    *first = entry;
    return end == span->cut && entry > 0;
}

static bool context_is_empty(const struct span_exchange *self) {
    return self->span.cut == self->span.from && !*self->probe->lead;
}

/* What follows as many tokens as the context has alone: lm-evaluation-harness's rule. */
static void take_after(struct echoing *self, size_t context_entries, struct fault *fault) {
    g_autoptr(json_t) reply = g_steal_pointer(&self->whole_reply);
    struct echo echo = echo_read(reply);
    if (context_entries >= echo.prompt_entries && self->base.span.summed)
        fault_set(fault, FAULT_ITEM, "a choice adds no token to its prompt");
    else
        take_values(&self->base, &echo, context_entries, echo.prompt_entries, fault);
}

static bool receive_text(struct echoing *self, const json_t *reply, struct fault *fault) {
    const struct span *span = &self->base.span;
    struct echo echo = echo_read(reply);
    size_t first;
    if (!echo_covers(echo.prompt_entries, 1, fault))
        return false;
    if (self->whole_reply) {
        take_after(self, echo.prompt_entries, fault);
    } else if (spell_backwards(span, &echo, &first)) {
        g_autoptr(json_t) token = json_string(echo_token(&echo, first));
        if (span->summed && first + 1 == echo.prompt_entries)
            shortlists_note_token(self->base.probe->shortlists, span->whole, span->cut, token);
        take_values(&self->base, &echo, first, echo.prompt_entries, fault);
    } else {
        /* Tokens that split a character cannot be spelt, so the context is asked for alone. */
        self->whole_reply = json_incref((json_t *)reply);
        if (!context_is_empty(&self->base))
            return true;
        take_after(self, 1, fault);
    }
    return false;
}

static bool receive(struct exchange *exchange, const json_t *reply, struct fault *fault) {
    struct echoing *self = (struct echoing *)exchange;
    const struct span *span = &self->base.span;
    g_autoptr(json_t) counts = reply_usage(reply);
    usage_add_tokens(exchange->fields, counts);
    reply_note_model(exchange->fields, reply);
    if (json_is_string(span->whole))
        return receive_text(self, reply, fault);
    struct echo echo = echo_read(reply);
    if (echo_covers(echo.entries, span->end - span->from, fault))
        take_values(&self->base, &echo, span->cut - span->from, span->end - span->from, fault);
    return false;
}

static void clear(struct exchange *exchange) {
    json_decref(((struct echoing *)exchange)->whole_reply);
    span_exchange_clear(exchange);
}

struct exchange *echo_ask(const struct probe *probe, struct span span, struct output_key key) {
    static const struct exchange_type type = {compose, receive, NULL, clear};
    return span_exchange_new(sizeof(struct echoing), &type, probe, span, key);
}
