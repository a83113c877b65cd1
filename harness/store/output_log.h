/*
 * The append-only log of a run's outputs, or of its judge's. Outputs cost money, so a line is
 * written at once and never changed; a torn last line is dropped on opening. Only an index stays
 * in memory. Every call is safe from any thread. The run folder's lock keeps other processes out.
 *
 * A line is {format, id, item, sample, request, requests} and an output's fields: those of
 * data/row.h by their names (prediction, logprobs, loglikelihoods, retrieved, score, finish_reason,
 * error) and any others (reasoning, usage, latency_ms). A sample that takes several requests, one
 * for each choice or window, is a line for each. A later line for the same key replaces an earlier.
 * `item` is a fingerprint, so that a reply to an item that has since changed is not reused.
 */
#pragma once

#include "data/items.h"

typedef struct output_log output_log;

struct output_key {
    size_t item, sample;
    size_t request, requests; /* which of how many; 0 requests means 1 */
};

/* Opens or creates the log. Borrows the items. */
output_log *output_log_open(const char *path, const items *set, GError **error);
/* Opens another run's log to read it, joining its lines to these items by id alone. */
output_log *output_log_read(const char *path, const items *set, GError **error);
void output_log_free(output_log *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(output_log, output_log_free)

bool output_log_append(output_log *log, struct output_key key, const json_t *fields,
                       GError **error);

/* The fields, other than the id, that its lines hold; 0 when it is empty. */
field_set output_log_fields(output_log *log);

/* Whether that request has a reply that is not an error. */
bool output_log_has(output_log *log, struct output_key key);

/* Whether every request of the sample has such a reply. */
bool output_log_has_sample(output_log *log, size_t item, size_t sample);

/* One more than the item's highest sample. */
size_t output_log_samples(output_log *log, size_t item);

/* Sets *fields to a new object: the sample's lines as one, their lists joined in request order;
 * or the error that stands in for it; or NULL when it is not all there. */
bool output_log_get(output_log *log, size_t item, size_t sample, json_t **fields, GError **error);

/* Between these two calls outputs are on their way, and output_log_await blocks until the item's
 * first `samples` samples are all there. The second also flushes the log to disk. */
void output_log_begin(output_log *log);
bool output_log_end(output_log *log, GError **error);
void output_log_await(output_log *log, size_t item, size_t samples);
