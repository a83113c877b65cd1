/* Keeps an endpoint busy from one thread, and repeats requests that fail for a passing cause. */
#pragma once

#include "model/client/fault.h"
#include "model/endpoint/endpoint.h"
#include "store/output_log.h"

struct exchange;

struct exchange_type {
    /* New: the body of the next request, made afresh for each attempt. NULL makes it a GET. */
    json_t *(*compose)(struct exchange *self, enum route *route);
    /* Takes a reply, or sets the fault. Returns whether a further request follows. */
    bool (*receive)(struct exchange *self, const json_t *reply, struct fault *fault);
    /* Optional: returns whether the request was changed so as to avoid this fault. */
    bool (*adapt)(struct exchange *self, const struct fault *fault);
    /* Optional: frees what the rest of the exchange holds. */
    void (*clear)(struct exchange *self);
    /* Optional: once it has ended, lets its followers that are not answered follow each other. */
    void (*regroup)(struct exchange *self);
};

/* Requests, one after another, that lead to one line of a log. It is the first member of a struct
 * that holds its state. */
struct exchange {
    const struct exchange_type *type;
    struct output_key key;
    json_t *fields;        /* the line so far; NULL when it stores none */
    double milliseconds;   /* spent on the requests that were answered */
    struct exchange *next; /* owned; to begin once this one has ended */
    /* Owned, or NULL: exchanges that this one's request may answer too. Those that it does not
     * answer all begin once it has ended. */
    GPtrArray *followers;
    bool answered;    /* as a follower: its fields are complete */
    bool is_shortcut; /* the work can be done without it, so its failure is no error */
};

/* A zeroed struct of `size` bytes. */
void *exchange_new(size_t size, const struct exchange_type *type, struct output_key key);
void exchange_free(struct exchange *self);
void exchange_add_follower(struct exchange *self, struct exchange *follower);

struct exchange_source {
    void *context;
    /* NULL when there is none for now. The work ends when there is also none under way. */
    struct exchange *(*take)(void *context);
    /* `fault` is NULL on success, and free of secrets. The client then frees the exchange. */
    void (*ended)(void *context, struct exchange *exchange, const struct fault *fault);
    /* Optional: called several times a second. */
    void (*tick)(void *context);
};

typedef struct client client;

/* It halts once *stop, which is read atomically, is not 0; and at a Ctrl-C that was deferred, when
 * it waits for every reply under way. `stop` may be NULL. */
client *client_new(const endpoint *target, const gint *stop);
void client_free(client *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(client, client_free)

/* Lowers the concurrency. */
void client_limit(client *self, size_t most);

void client_run(client *self, const struct exchange_source *source);

/* Starts nothing more, and gives the replies under way, which are paid for, time to arrive. */
void client_halt(client *self);
bool client_halted(const client *self);

/* New: the reply to one request, with the usual retries; or NULL, with the fault set. */
json_t *client_ask(client *self, enum route route, const json_t *body, struct fault *fault);

/* New: the same for a request that the server may not know, with few retries; or NULL. */
json_t *client_try(client *self, enum route route, const json_t *body);

/* Whether it halted because --max-cost would not cover a further request. */
bool client_ran_out(const client *self);

/* The requests that were answered, and the attempts that were repeated. */
size_t client_answered(const client *self);
size_t client_retries(const client *self);
