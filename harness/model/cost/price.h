/* What tokens cost, and about how many a request has before a server has counted them. */
#pragma once

#include "model/endpoint/endpoint.h"

/* `input` includes the tokens that were read from a cache and those written to one. */
struct tokens {
    double input, cached, cache_written, output;
};

/* From a map with the names of store/token_usage.h. */
struct tokens tokens_of(const json_t *usage);

bool is_priced(const struct endpoint_options *prices);

/* A price that was not given is 0, but cached input then costs as much as other input. */
double cost_of(struct tokens used, const struct endpoint_options *prices);

/* About how many tokens the texts and token ids in a request or reply come to. */
double estimate_tokens(const json_t *body);

/* The tokens that a request allows for one output, or NaN when it sets no limit. */
double output_limit(const endpoint *target, const json_t *body);

/* New: a count such as "950", "12.4k" or "3.1M". */
char *format_count(double count);

/* New: with enough digits for a small sum. */
char *format_cost(double cost);
