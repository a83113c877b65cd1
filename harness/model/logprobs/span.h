/* A run of tokens to be scored, with its context: one choice, or one window of a text. */
#pragma once

#include "model/logprobs/probe.h"

struct span {
    json_t *whole;         /* a list of token ids, or a string */
    size_t from, cut, end; /* in ids or bytes: context up to `cut`, and then what is scored */
    bool summed;           /* stored as a choice's `loglikelihoods`, not as `logprobs` */
};

/* The start of the exchanges in echo.c and forcing.c. */
struct span_exchange {
    struct exchange exchange;
    const struct probe *probe;
    struct span span; /* holds a reference to `whole` */
    json_t *values;
    bool outranked, unranked; /* a token was not the likeliest; or the server did not say */
};

/* New: the exchange that scores a span, by the method that the probe found. */
struct exchange *span_ask(const struct probe *probe, struct span span, struct output_key key);

/* ---- For echo.c and forcing.c --------------------------------------------------------------- */

void *span_exchange_new(size_t size, const struct exchange_type *type, const struct probe *probe,
                        struct span span, struct output_key key);
void span_exchange_clear(struct exchange *exchange);

/* New: the ids from the span's start up to `end`. */
json_t *span_ids(const struct span *span, size_t end);

/* Adds the next token's value. One that is null or a placeholder is a fault. `likeliest` is the
 * reply's `top_logprobs` at that token, in either shape, or NULL. */
bool span_add_value(struct span_exchange *self, const json_t *logprob, json_t *likeliest,
                    struct fault *fault);

/* Puts the values into the exchange's fields, with the prefix that they depend on. */
void span_conclude(struct span_exchange *self);
