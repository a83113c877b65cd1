/*
 * How a dialect's replies are read. A reply goes to the reader whose shape it has, whatever dialect
 * asked for it, since a batch's results do not name theirs and some gateways answer in their own.
 */
#pragma once

#include "base/json.h"

/* What a body says, before model/reply.h makes an output's fields of it. */
struct reply_parts {
    GString *text, *thinking;
    bool thought;         /* there was a block of thinking, even if it showed none */
    bool answered;        /* the body has a place for text */
    const json_t *calls;  /* as data/tool_calls.h reads them; may be NULL */
    const char *ended_by; /* the provider's word; may be NULL */
};

/* A body that is being put together from a stream's events. */
struct streamed {
    json_t *body;
    bool ended;        /* it has the reason why the reply ended */
    size_t samples;    /* that were asked for, where that is several */
    size_t endings;    /* of those samples */
    GHashTable *texts; /* for streamed_text */
};

/* The text that `holder`, a map in the body, will have under `key` once streamed_settle is called.
 * It begins as any text that is there. */
GString *streamed_text(struct streamed *self, json_t *holder, const char *key);
void streamed_settle(struct streamed *self);

/* Gives the body's `usage` these counts, which may be NULL. */
void join_usage(struct streamed *self, json_t *counts);

struct reply_reader {
    bool (*owns_body)(const json_t *body);
    void (*read)(const json_t *body, struct reply_parts *parts);
    /* New: what a later turn must send back of the reply, or NULL where its text will do. */
    json_t *(*as_received)(const json_t *body);

    bool (*owns_event)(const json_t *event);
    void (*join)(struct streamed *self, json_t *event);
    /* Optional: completes the body, once it has its texts. */
    void (*complete)(json_t *body);
};

extern const struct reply_reader chat_reader, anthropic_reader, responses_reader;

/* Chat's is the one for any other body. An event that is of none gives NULL. */
const struct reply_reader *reader_of_body(const json_t *body);
const struct reply_reader *reader_of_event(const json_t *event);

/* Appends one block of content: a text, or a map with a `type`. It takes NULL. */
void read_block(const json_t *block, struct reply_parts *parts);

/* Appends a string, or a block or list of blocks that holds one at any depth. */
void append_thought(GString *out, const json_t *thought);

/* Gives `to` each member of `from` that is not null. Either may be NULL. */
void update_with_given(json_t *to, json_t *from);
