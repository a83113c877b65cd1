/* One pass over a run's samples, which asks for those that a log lacks and stores what comes. */
#pragma once

#include "model/client/client.h"
#include "model/model.h"

typedef struct pass pass;

struct pass_request {
    const char *label; /* for the progress bar */
    const endpoint *target;
    const struct model_job *job;
    output_log *log;
    size_t samples; /* of each item; 0 means those that have an output in job->log */
    void *context;
    /* Optional: runs first, if anything is to be asked. */
    bool (*prepare)(void *context, client *http, GError **error);
    /* Calls pass_add or pass_store for one sample. */
    bool (*plan)(void *context, pass *work, struct output_key key, GError **error);
};

/* Returns as model_generate does. */
json_t *pass_run(const struct pass_request *request, GError **error);

/* Takes an exchange, and those chained to it. */
void pass_add(pass *self, struct exchange *exchange);

/* Whether the log still lacks this request. */
bool pass_lacks(const pass *self, struct output_key key);

/* Stores a line that needed no request. */
void pass_store(pass *self, struct output_key key, json_t *fields);

/* Sets the error for a fault that ends a run: the server's words, and what to do. */
bool fail_endpoint(const endpoint *target, const struct fault *fault, GError **error);
