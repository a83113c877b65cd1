/*
 * Asking a model over HTTP for the outputs that a run's log still lacks. The parts:
 *
 *     endpoint/    where requests go: addresses and keys
 *     dialects/    the shapes of requests and replies
 *     client/      HTTP: requests in flight, their pace, faults and retries
 *     pass/        asking for many samples: storing, tallying, and when to stop
 *     generation/  requests for text, which a judge makes too
 *     logprobs/    requests that weigh a text: choices and perplexity
 *     turns.h      requests that follow from the model's replies
 *     solver.h     which of those a task needs
 */
#pragma once

#include "model/endpoint/endpoint_options.h"
#include "store/output_index.h"
#include "task/prompt.h"

/* What a run asks about. The model borrows all of it. */
struct model_job {
    const task *task;
    const items *set;
    const GArray *chosen; /* size_t: the positions of the run's items, in order */
    const prompts *prompts;
    const struct server_options *servers;
    bool quiet;
    bool costs_matter; /* each sample's own tokens and time are scored, so none shares a request */
};

/* A task, an endpoint and sampling settings, checked against each other. */
typedef struct model model;

/* Sends nothing. With no base address it can still write a batch. */
model *model_new(const struct model_job *job, GError **error);
void model_free(model *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(model, model_free)

/* Whether the model would write text for this task, rather than weigh it. */
bool model_generates(const task *source, const struct server_options *servers);

size_t model_samples(const model *self);

/* The fields that its outputs will hold. */
field_set model_fields(const model *self);

/*
 * New, and free of secrets:
 *
 *     endpoint  address, dialect and model
 *     sampling  the settings that shape a reply, without the number of samples
 *     method    text: settings that change what a score means, such as window and stride, or ""
 */
json_t *model_describe(const model *self);

/* The digest of each item's request (model/request_digest.h) by position, and 0 for those not
 * chosen. The first call renders every prompt, and gives NULL if one cannot be. The two below come
 * after it. */
const guint64 *model_requests(model *self, GError **error);

/* Makes `line`, whose key and content are set, this run's line for that item: it gets the item's id
 * and digests, and what was sent. */
bool model_label_line(const model *self, struct log_line *line, arena *memory, GError **error);

struct turn_check {
    size_t outdated; /* replies */
    bool changed;    /* the log must be written afresh, with model_label_line */
};

/* A request's digest vouches only for a conversation's first turn. This takes out of the index the
 * lines for later turns that would not be asked in the same way today. */
bool model_check_turns(const model *self, const output_log *log, output_index *index,
                       struct turn_check *found, GError **error);

/* For a run that may stop after any item. Its items are begun in this order, each with all of its
 * samples before the next, and what is begun is finished. The calls come on model_fill's thread. */
struct model_order {
    const GArray *positions; /* size_t: the job's chosen items, rearranged */
    void *context;
    /* How many of them may be begun by now. It must not block. */
    size_t (*reach)(void *context);
    /* Told of each line once it is in the index. It must not block. */
    void (*stored)(void *context, struct output_key key, bool failed);
    /* All within reach have ended. It waits until the reach has grown, or returns false. */
    bool (*await)(void *context);
};

/* Told, on model_fill's thread and at most once, that no sample is left to begin. */
struct model_watcher {
    void (*all_begun)(void *context); /* may be NULL */
    void *context;
    const char *subject; /* for warn_about, on that thread */
};

struct model_output {
    output_log *log;
    output_index *index;
    /* Told of each text as it is stored. It must not block. */
    void (*arrived)(const void *context, size_t position, const char *text);
    const void *context;
    gint stop;                       /* read atomically; not 0 ends the work early */
    const struct model_order *order; /* NULL leaves the order to the model */
    struct model_watcher watcher;

    /* New, from model_fill. */
    json_t *usage;         /* the summary's */
    json_t *served_models; /* NULL when the server named none */
};

/* Asks for what the index lacks, and adds it to the log and the index. An item that fails for good
 * is stored as an error and the rest go on; only a fault that dooms the whole run is a failure. */
bool model_fill(model *self, struct model_output *output, GError **error);

/* Amends model_describe's `sampling` by that `usage`, so that an entry shows what the model was
 * really given: refused fields go, and a prefix that the server needed is named. */
void model_amend_sampling(json_t *sampling, const json_t *usage);

/* What a run has yet to ask for. The tokens are estimates, and NaN where nothing limits them. */
struct demand {
    size_t requests, samples, reused;
    double input_tokens, most_output_tokens;
    double most_reread_tokens; /* outputs that a conversation's later turns send back */
};

/* --dry-run: prints every request, and totals those that `stored`, which may be NULL, lacks. */
bool model_print_requests(model *self, output_index *stored, struct demand *total, GError **error);

/* --write-batch. `after` lists the files of earlier batches' results, so that only
 * what they lack is asked for: the next turn of each conversation, and the requests that failed. */
bool model_write_batch(model *self, const char *path, const GPtrArray *after, GError **error);

/* Prints each item's id and what it would be sent, with any tools and schema. */
bool model_print_prompts(model *self, GError **error);
