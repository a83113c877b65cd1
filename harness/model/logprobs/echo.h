/* Log-probabilities from a completions request that echoes its prompt. */
#pragma once

#include "model/logprobs/span.h"

/* New. The prompt is a string or a list of ids. */
json_t *echo_request(const endpoint *target, const json_t *prompt);

/* A view of a reply's entries, one for each token, in either of the shapes that servers use. */
struct echo {
    const json_t *tokens, *values, *likeliest; /* parallel lists, or */
    const json_t *content;                     /* one list of objects */
    size_t entries;
    size_t prompt_entries; /* those before the generated token's */
};

struct echo echo_read(const json_t *reply);
const char *echo_token(const struct echo *self, size_t entry); /* may be NULL */
const json_t *echo_value(const struct echo *self, size_t entry);
json_t *echo_likeliest(const struct echo *self, size_t entry); /* as span_add_value takes it */

/* New: the prompt for a span of text, as far as byte `end`. */
json_t *echo_text(const struct span_exchange *self, size_t end);

/* Sets the fault, and returns false, when the server has not echoed. */
bool echo_covers(size_t entries, size_t wanted, struct fault *fault);

struct exchange *echo_ask(const struct probe *probe, struct span span, struct output_key key);
