/* Where each line of an output log is. Not thread-safe: the log's lock guards it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct log_entry {
    guint32 sample, request, requests;
    guint32 size;
    gint64 offset;
    bool failed;
};

typedef struct output_index output_index;

output_index *output_index_new(size_t items);
void output_index_free(output_index *index);

/* Replaces any entry with the same sample and request, unless that would hide a reply behind a
 * failure. */
void output_index_put(output_index *index, size_t item, struct log_entry entry);

/* A sample's entries in request order, valid until the next put. */
const struct log_entry *output_index_sample(const output_index *index, size_t item, size_t sample,
                                            size_t *count);

/* One more than the item's highest sample. */
size_t output_index_samples(const output_index *index, size_t item);
