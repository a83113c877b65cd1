/* The kinds of HTTP interface that --api names. Each is a descriptor here and a row in dialect.c.
 */
#pragma once

#include "base/json.h"
#include "task/prompt.h"

struct endpoint;

struct dialect {
    const char *name;
    const char *path;         /* below the base address; NULL when that is used as it is */
    const char *key_variable; /* NULL: only the one that the user names */
    const char *home;         /* the host of the provider whose keys that variable holds */
    const char *url_variable; /* in which the provider's own clients are given another address */
    const char *key_header;   /* the key follows this */
    const char *fixed_header;
    const char *stop_field, *seed_field; /* NULL where there is none */
    const char *limit_field;             /* NULL: max_tokens, or its newer name */
    const char *schema_field;            /* NULL where it takes neither a schema nor tools */
    const char *weighs_with; /* the dialect in which such a server gives log-probabilities */
    size_t most_stops;
    size_t fewest_tokens; /* the lowest limit that it takes */
    bool no_blank_stops;  /* a stop that is only white space is refused */
    bool templated;       /* the user gives the whole body and the reply's path */
    bool continues_text;  /* no chat template: it runs on until stopped, and can weigh a text */
    bool asks_for_usage;  /* a stream reports usage only on request */
    bool takes_n;         /* one request can ask for several samples */
    bool marks_cache;     /* it caches only what is marked: generation/cache_marks.h */
    /* New: a request for generated text, to which sampling fields are added. */
    json_t *(*encode)(const struct endpoint *target, const struct prompt *prompt, GError **error);
    /* New: a reply's fields, as model/reply.h lists them. */
    json_t *(*decode)(const struct endpoint *target, const json_t *reply);
    /* New: a request in the provider's batch file. NULL where there is no batch service. */
    json_t *(*batch_line)(const struct dialect *self, const char *id, json_t *body);
    size_t batch_requests, batch_bytes; /* the most that the service takes in one file */
    const char *batch_list;             /* the key of the list, where it takes one document */
};

/* A NULL name gives the default. */
const struct dialect *dialect_find(const char *name, GError **error);

extern const struct dialect chat_dialect, completions_dialect, responses_dialect, anthropic_dialect,
    templated_dialect;

/* The prompt's messages, with its system prompt as the first. */
const value *messages_with_system(const struct prompt *prompt, arena *memory);

/* New: a list of what `encode` makes of each member. NULL gives NULL. */
json_t *encode_each(const value *list, json_t *(*encode)(const value *member));

/* New: a message's text, or else a list of what `encode_part` makes of each of its parts. */
json_t *encode_content(const value *message, json_t *(*encode_part)(const value *part));

/* The address in a part of the type image_url, or NULL. */
const char *image_address(const value *part);

/* New: a tool's parameters, which chat alone lets a tool go without. */
json_t *tool_parameters(const value *tool);

/* A `decode` for replies that one of model/dialects/reader.h reads. */
json_t *decode_usual_reply(const struct endpoint *target, const json_t *reply);
