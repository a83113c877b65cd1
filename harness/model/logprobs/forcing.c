#include "model/logprobs/forcing.h"

#include "model/pass/usage.h"

enum { BIAS = 1000 };

/* A token that is part of a character cannot be generated alone. A plain one is then forced in its
 * place, and it is sought among the likeliest, and at last among all. */
static const int widths[] = {1, 1000, 1 << 20};

struct forcing {
    struct span_exchange base;
    size_t width; /* an index into `widths`, for the current token */
};

json_t *forcing_request(const endpoint *target, const json_t *ids, const json_t *token,
                        int listed) {
    json_t *body =
        json_pack("{ss sO si si si s[[Oi]] s[s]}", "model", target->options.model, "prompt", ids,
                  "n_predict", 1, "temperature", 0, "n_probs", listed, "logit_bias", token, BIAS,
                  "response_fields", "completion_probabilities");
    body_extend(body, target->extra_body);
    return body;
}

static size_t position(const struct forcing *self) {
    return self->base.span.cut + json_array_size(self->base.values);
}

static json_t *compose(struct exchange *exchange, enum route *route) {
    const struct forcing *self = (struct forcing *)exchange;
    const struct probe *probe = self->base.probe;
    const json_t *token = json_array_get(self->base.span.whole, position(self));
    g_autoptr(json_t) before = span_ids(&self->base.span, position(self));
    *route = ROUTE_COMPLETION;
    return forcing_request(probe->target, before, self->width ? probe->plain_id : token,
                           widths[self->width]);
}

static bool widen(struct forcing *self) {
    bool possible = self->width + 1 < G_N_ELEMENTS(widths);
    self->width += possible;
    return possible;
}

static bool adapt(struct exchange *exchange, const struct fault *fault) {
    struct forcing *self = (struct forcing *)exchange;
    return fault->status == 500 && self->width == 0 && widen(self);
}

static const json_t *find_token(const json_t *reply, const json_t *token) {
    const json_t *forced = json_at(reply, "completion_probabilities.0"), *listed;
    if (json_equal(json_object_get(forced, "id"), token))
        return forced;
    size_t index;
    json_array_foreach (json_object_get(forced, "top_logprobs"), index, listed)
        if (json_equal(json_object_get(listed, "id"), token))
            return listed;
    return NULL;
}

static bool receive(struct exchange *exchange, const json_t *reply, struct fault *fault) {
    struct forcing *self = (struct forcing *)exchange;
    const struct span *span = &self->base.span;
    const json_t *entry = find_token(reply, json_array_get(span->whole, position(self)));
    if (!entry && widen(self))
        return true;
    self->width = 0;
    if (!span_add_value(&self->base, json_object_get(entry, "logprob"),
                        json_at(reply, "completion_probabilities.0.top_logprobs"), fault))
        return false;
    if (position(self) < span->end)
        return true;
    /* The server's cache holds the earlier tokens, so each is read once. */
    g_autoptr(json_t) counts =
        json_pack("{sI}", "input_tokens", (json_int_t)(span->end - span->from));
    usage_add_tokens(exchange->fields, counts);
    span_conclude(&self->base);
    return false;
}

struct exchange *forcing_ask(const struct probe *probe, struct span span, struct output_key key) {
    static const struct exchange_type type = {compose, receive, adapt, span_exchange_clear};
    return span_exchange_new(sizeof(struct forcing), &type, probe, span, key);
}
