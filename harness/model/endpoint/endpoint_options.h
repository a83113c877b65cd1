/* What the command line says of endpoints. An absent option is NULL, 0 or NaN. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* One endpoint, whether the model's or a judge's. */
struct endpoint_options {
    const char *base_url, *model, *api, *api_key_env;
    GPtrArray *headers;
    const char *extra_body;
    const char *body_template, *reply_path;
    const char *max_tokens_field;
    double input_price, cached_input_price, output_price;
    bool from_task;  /* a task chose the address, so it gets no key but that of `api_key_env` */
    bool from_suite; /* likewise */
};

/* How requests are sent, to any endpoint. */
struct pacing_options {
    bool stream;
    size_t concurrency;
    double rpm, request_timeout, max_retries, retry_wait;
    double max_cost;         /* of the whole command */
    bool allow_model_change; /* replies may name several models, as a router's do */
    struct traffic *traffic; /* model/client/traffic.h, where a command's runs share servers */
};

struct server_options {
    struct endpoint_options model, judge;
    struct pacing_options pacing;
    GPtrArray *allowed_keys; /* "VARIABLE=URL": where a task may send a key */
};

/* The judge's options, with those that it takes from the model's when it is on the same server. */
struct endpoint_options judge_options(const struct server_options *servers);
