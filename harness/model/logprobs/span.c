#include "model/logprobs/span.h"

#include "model/logprobs/echo.h"
#include "model/logprobs/forcing.h"

#include <math.h>

/* Servers write this, or less, for a value that they do not have. */
static const double PLACEHOLDER = -9999;
/* Rounding can put a certain token a little above zero. */
static const double ABOVE_ZERO = 1e-3;

struct exchange *span_ask(const struct probe *probe, struct span span, struct output_key key) {
    return probe->method == BY_FORCING ? forcing_ask(probe, span, key) : echo_ask(probe, span, key);
}

void *span_exchange_new(size_t size, const struct exchange_type *type, const struct probe *probe,
                        struct span span, struct output_key key) {
    struct span_exchange *self = exchange_new(size, type, key);
    self->exchange.fields = json_object();
    self->probe = probe;
    self->span = span;
    json_incref(span.whole);
    self->values = json_array();
    return self;
}

void span_exchange_clear(struct exchange *exchange) {
    struct span_exchange *self = (struct span_exchange *)exchange;
    json_decref(self->span.whole);
    json_decref(self->values);
}

json_t *span_ids(const struct span *span, size_t end) {
    json_t *ids = json_array();
    for (size_t i = span->from; i < end; i++)
        json_array_append(ids, json_array_get(span->whole, i));
    return ids;
}

/* NaN when none is listed. */
static double highest_value(json_t *likeliest) {
    double highest = NAN;
    const char *token;
    size_t index;
    const json_t *listed;
    json_object_foreach (likeliest, token, listed)
        highest = fmax(highest, number_or_nan(listed));
    json_array_foreach (likeliest, index, listed)
        highest = fmax(highest, number_or_nan(json_object_get(listed, "logprob")));
    return highest;
}

bool span_add_value(struct span_exchange *self, const json_t *logprob, json_t *likeliest,
                    struct fault *fault) {
    double number = json_number_value(logprob), highest = highest_value(likeliest);
    if (json_array_size(self->values) == 0) /* an earlier try may have failed part of the way */
        self->outranked = self->unranked = false;
    self->outranked |= number < highest;
    self->unranked |= isnan(highest);
    if (json_is_number(logprob) && number > PLACEHOLDER && number < ABOVE_ZERO)
        return json_array_append_new(self->values, json_real(MIN(number, 0))) == 0;
    g_autofree char *given = json_is_number(logprob) ? json_to_text(logprob) : g_strdup("nothing");
    fault_set(fault, FAULT_PASSING, "the server gave %s as a token's log-probability", given);
    return false;
}

void span_conclude(struct span_exchange *self) {
    const char *prefix = self->span.summed ? self->probe->start : self->probe->lead;
    if (*prefix)
        json_object_set_new(self->exchange.fields, "prefix", json_string(prefix));
    if (!self->span.summed) {
        json_object_set(self->exchange.fields, field_name(TM_LOGPROBS), self->values);
        return;
    }
    double sum = 0;
    size_t index;
    const json_t *logprob;
    json_array_foreach (self->values, index, logprob)
        sum += json_real_value(logprob);
    json_object_set_new(self->exchange.fields, field_name(TM_LOGLIKELIHOODS),
                        json_pack("[f]", sum));
    json_t *greedy = self->outranked ? json_false() : self->unranked ? json_null() : json_true();
    json_object_set_new(self->exchange.fields, field_name(FIELD_GREEDY), json_pack("[o]", greedy));
}
