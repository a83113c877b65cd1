/* Where requests go and what they carry besides a prompt: addresses, headers and the key. */
#pragma once

#include "model/endpoint/address.h"
#include "model/endpoint/endpoint_options.h"

/* The judge's options as the model sees them, or the model's as the judge does. */
struct other_server {
    const char *base_url, *api, *api_key_env;
    bool comes_first; /* for a key that either might claim */
};

typedef struct endpoint {
    const struct model_options *options;
    const char *flag; /* "--" or "--judge-": how its options begin, for messages */
    struct other_server other;
    const struct dialect *dialect;
    char *urls[ROUTE_COUNT];  /* NULL without a base address; may hold secrets */
    char *shown;              /* the main address without them */
    GPtrArray *headers;       /* "Name: value" */
    const char *key_variable; /* where the key was looked for, if anywhere */
    bool has_key, is_local;
    json_t *extra_body, *body_template; /* may be NULL */
    secrets *secrets;
} endpoint;

/* Borrows its arguments. */
endpoint *endpoint_new(const struct model_options *options, const struct dialect *dialect,
                       const char *flag, struct other_server other, GError **error);
void endpoint_free(endpoint *self);

/* Applies an --extra-body, which may be NULL, to a request. */
void body_extend(json_t *body, json_t *extra);

/* New, and free of secrets: all that decides who answers. */
json_t *endpoint_describe(const endpoint *self);

/* New, and free of secrets: {method, url, headers, body}. */
json_t *endpoint_show_request(const endpoint *self, const json_t *body);
