/*
 * Log-probabilities from llama-server, which has no echo. It is made to generate each token in
 * turn by a large bias, and reports the value that the token had before the bias.
 */
#pragma once

#include "model/logprobs/span.h"

/* New: a request to ROUTE_COMPLETION that forces `token` and lists the `listed` likeliest. */
json_t *forcing_request(const endpoint *target, const json_t *ids, const json_t *token, int listed);

struct exchange *forcing_ask(const struct probe *probe, struct span span, struct output_key key);
