/*
 * Asking a model over HTTP for the outputs that a run's log still lacks. The parts:
 *
 *     endpoint/    where requests go: addresses, keys and dialects
 *     client/      HTTP: requests in flight, their pace, faults and retries
 *     pass/        one pass over a run's samples, which stores what comes and tallies it
 *     generation/  requests for text, which the judge makes too
 *     logprobs/    requests that weigh a text: choices and perplexity
 */
#pragma once

#include "model/endpoint/endpoint_options.h"
#include "store/output_log.h"
#include "task/prompt.h"

/* A task, an endpoint and sampling settings, checked against each other. */
typedef struct model model;

/* Sends nothing. Borrows its arguments. With no base_url it can still write a batch. */
model *model_new(const task *self, const struct model_options *options, GError **error);
void model_free(model *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(model, model_free)

size_t model_samples(const model *self);

/* The fields that its outputs will hold. */
field_set model_fields(const model *self);

/*
 * New, and free of secrets:
 *
 *     endpoint  address, dialect and model
 *     sampling  the settings that shape a reply, without the number of samples
 *     method    text: settings that change what a score means, such as window and stride, or ""
 *
 * An unfinished run resumes only when all of this is the same.
 */
json_t *model_describe(const model *self);

struct model_job {
    const items *set;
    const GArray *chosen; /* size_t: the items of this run, in order */
    const prompts *prompts;
    output_log *log;
    bool quiet;
    /* Optional: told of each text as it is stored. It must not block. */
    void (*arrived)(void *context, size_t item, const char *text);
    void *context;
    const gint *stop; /* read atomically; not 0 ends the work early */
};

/* Fills the log. An item that fails for good is stored as an error and the rest go on; a fault
 * that dooms the whole run returns NULL. New: the summary's `usage` (replies reused and
 * requested, tokens, latency, cost, dropped fields, prefix). */
json_t *model_generate(model *self, const struct model_job *job, GError **error);

/* Amends model_describe's `sampling` by that `usage`, so that an entry shows what the model was
 * really given: refused fields go, and a prefix that the server needed is named. */
void model_amend_sampling(json_t *sampling, const json_t *usage);

/* Prints that `usage` for a person. */
void model_print_usage(const json_t *usage);

/* --dry-run and --write-batch; these need no log. */
bool model_print_requests(model *self, const struct model_job *job, GError **error);
bool model_write_batch(model *self, const struct model_job *job, const char *path, GError **error);
