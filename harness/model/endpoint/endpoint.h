/* Where requests go and what they carry besides a prompt: addresses, headers and the key. */
#pragma once

#include "model/endpoint/dialect.h"
#include "model/endpoint/secrets.h"
#include "model/options.h"

/* The dialect's own address, and those at a server's root that log-probabilities need. */
enum route { ROUTE_MAIN, ROUTE_TOKENIZE, ROUTE_COMPLETION, ROUTE_PROPS, ROUTE_COUNT };

typedef struct endpoint {
    const struct model_options *options;
    const char *flag; /* "--" or "--judge-": how its options begin, for messages */
    const struct dialect *dialect;
    char *urls[ROUTE_COUNT];  /* NULL without a base address; may hold secrets */
    char *shown;              /* the main address without them */
    GPtrArray *headers;       /* "Name: value" */
    const char *key_variable; /* where the key was looked for, if anywhere */
    bool has_key;
    json_t *extra_body, *body_template; /* may be NULL */
    secrets *secrets;
} endpoint;

/* Borrows its arguments. */
endpoint *endpoint_new(const struct model_options *options, const struct dialect *dialect,
                       const char *flag, GError **error);
void endpoint_free(endpoint *self);

/* Applies --extra-body to a request. */
void endpoint_extend_body(const endpoint *self, json_t *body);

/* New, and free of secrets: all that decides who answers. */
json_t *endpoint_describe(const endpoint *self);

/* New, and free of secrets: {method, url, headers, body}. */
json_t *endpoint_show_request(const endpoint *self, const json_t *body);
