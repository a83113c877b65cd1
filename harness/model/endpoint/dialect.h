/* The kinds of HTTP interface that --api names. Adding one is a row and its functions. */
#pragma once

#include "base/json.h"

/* What one request for generated text is made from. */
struct question {
    const char *model;
    const json_t *prompt; /* as prompts_get gives it */
    const json_t *body_template;
};

struct dialect {
    const char *name;
    const char *path;         /* below the base address; NULL when that is used as it is */
    const char *key_variable; /* NULL: only the one that the user names */
    const char *home;         /* the provider whose keys that variable holds */
    const char *key_header;   /* the key follows this */
    const char *fixed_header;
    const char *stop_field, *seed_field; /* NULL where there is none */
    const char *weighs_with; /* the dialect in which such a server gives log-probabilities */
    size_t most_stops;
    bool no_blank_stops; /* a stop that is only white space is refused */
    bool templated;      /* the user gives the whole body and the reply's path */
    bool continues_text; /* no chat template: it runs on until stopped, and can weigh a text */
    bool asks_for_usage; /* a stream reports usage only on request */
    /* New: the model and the prompt, to which sampling fields are added. */
    json_t *(*body)(const struct question *question, GError **error);
    /* New: a request in the provider's batch file. NULL where there is no batch service. */
    json_t *(*batch_line)(const struct dialect *self, const char *id, json_t *body);
    size_t batch_requests, batch_bytes; /* the most that the service takes in one file */
    const char *batch_list;             /* the key of the list, where it takes one document */
};

/* A NULL name gives the default. */
const struct dialect *dialect_find(const char *name, GError **error);
