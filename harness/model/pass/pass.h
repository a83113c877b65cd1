/*
 * Asking an endpoint for samples: it keeps the client busy, hands on each line to be stored,
 * tallies usage, and stops when the faults or the model that is served show that the run cannot be
 * right. Its connections and tally last from one pass_run to the next.
 */
#pragma once

#include "model/client/client.h"
#include "store/output_index.h"

typedef struct pass pass;

/* Who wants the samples. These are called on the thread of pass_run. */
struct pass_owner {
    const char *label; /* for the progress bar */
    const items *set;  /* to name the first few items that fail; may be NULL */
    bool quiet;
    const gint *stop; /* as for client_new */
    void *context;
    /* Optional: runs before anything is asked. */
    bool (*prepare)(void *context, client *http, GError **error);
    /* Calls pass_add or pass_store for one more sample. Returns false, and sets no error, when
     * there is none for now. */
    bool (*next)(void *context, pass *work, GError **error);
    /* What the log holds for that request. */
    enum output_state (*state)(void *context, struct output_key key);
    /* Optional: completes the fields of a reply, or makes it a failure, before it is stored. */
    void (*finish)(void *context, json_t *fields);
    /* Optional: an item has one more exchange that has not ended, or one fewer. Those that must
     * wait for another count from then. */
    void (*count)(void *context, size_t item, int change);
    /* Stores a line's content, and may use the arena for that. */
    bool (*store)(void *context, struct output_key key, const value *content, arena *memory,
                  GError **error);
};

pass *pass_new(const endpoint *target, const struct pass_owner *owner);
void pass_free(pass *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(pass, pass_free)

/* Holds later replies to the model that a stored one names. Two stored ones may disagree too. */
bool pass_expect_model(pass *self, const value *content, GError **error);

/* Tallies a stored line, as so many replies that are reused. Any thread. */
void pass_reuse(pass *self, const value *content, size_t replies);

/* Asks until the owner has no more. `expected` is how many samples that will be, or 0. A sample
 * that fails for good is stored as an error and the rest go on. After a failure it cannot run
 * again. */
bool pass_run(pass *self, size_t expected, GError **error);

/* The same for scorers, which ask one at a time, so that they keep to one concurrency and one rate
 * between them. */
bool pass_run_in_turn(pass *self, GError **error);

/* New: the summary's `usage`, and a list of the models that the server named. */
json_t *pass_usage(pass *self);
json_t *pass_served_models(const pass *self);

/* ---- For the owner's `next` ----------------------------------------------------------------- */

/* Takes an exchange, and those chained to it. */
void pass_add(pass *self, struct exchange *exchange);

/* Whether the log still lacks this request. */
bool pass_lacks(const pass *self, struct output_key key);

/* Stores a line that needed no request. */
void pass_store(pass *self, struct output_key key, json_t *fields);

/* Sets the error for a fault that ends a run: the server's words, and what to do. */
bool fail_endpoint(const endpoint *target, const struct fault *fault, GError **error);
