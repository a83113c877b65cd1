/* The command line's endpoint, sampling and judge options. An absent one is NULL, 0 or NaN. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct model_options {
    const char *base_url;
    const char *model;
    const char *api;
    const char *api_key_env;
    GPtrArray *headers;
    const char *extra_body;
    const char *body_template, *reply_path;
    const char *max_tokens_field;
    bool stream;
    size_t concurrency;
    double rpm, request_timeout, max_retries, retry_wait;
    double input_price, output_price;

    size_t n_samples, max_tokens;
    double reasoning_tokens, temperature, top_p, seed;
    GPtrArray *stops;
    size_t window, stride;
    const char *prefix;

    const char *judge_base_url;
    const char *judge_model;
    const char *judge_api;
    const char *judge_api_key_env;
    GPtrArray *judge_headers;
    const char *judge_extra_body;
    double judge_input_price, judge_output_price;
};
