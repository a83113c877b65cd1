/* Where requests go and what they carry besides a prompt: addresses, headers and the key. */
#pragma once

#include "model/endpoint/address.h"
#include "model/endpoint/endpoint_options.h"

/* As --base-url: the model is whoever started the program, as in model/client/rounds.h. */
#define THE_CALLER "-"

static inline bool is_the_caller(const char *base_url) {
    return g_strcmp0(base_url, THE_CALLER) == 0;
}

typedef struct endpoint {
    struct endpoint_options options;
    const struct pacing_options *pacing;
    bool is_judge;
    const char *flag; /* such as "--judge-": how its options begin, for messages */
    const struct dialect *dialect;
    char *urls[ROUTE_COUNT];  /* NULL without a base address; may hold secrets */
    char *shown;              /* the main address without them */
    GPtrArray *headers;       /* "Name: value" */
    const char *key_variable; /* where the key was looked for, if anywhere */
    bool has_key, is_local;
    json_t *extra_body, *body_template; /* may be NULL */
    secrets *secrets;
} endpoint;

/* These borrow the options. With no base address, requests can still be written out. The second is
 * for scorer_endpoint, which settles the judge's options. */
endpoint *endpoint_of_model(const struct server_options *servers, const struct dialect *dialect,
                            GError **error);
endpoint *endpoint_of_judge(const struct server_options *servers, const struct dialect *dialect,
                            GError **error);
void endpoint_free(endpoint *self);

/* Applies an --extra-body, which may be NULL, to a request. */
void body_extend(json_t *body, json_t *extra);

/* New, and free of secrets: all that decides who answers. */
json_t *endpoint_describe(const endpoint *self);

/* A digest of that description without its address, and of these settings, which may be NULL. */
guint64 endpoint_digest(const endpoint *self, const json_t *settings);

/* New, and free of secrets: {method, url, headers, body}. */
json_t *endpoint_show_request(const endpoint *self, const json_t *body);
