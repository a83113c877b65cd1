/* Whole files held as text, with an index of their ids. Safe to read from any thread. */
#pragma once

#include "data/row_file.h"

struct stored_record {
    const row_file *file;
    const struct raw_record *raw;
    guint64 digest;
    const char *id;             /* NULL in a file with none */
    struct stored_record *next; /* a later record with the same id */
    struct stored_record *last; /* in the first record with an id: the end of that list */
};

typedef struct record_store {
    GPtrArray *firsts; /* of struct stored_record: the first with each id, in the files' order */
    GHashTable *positions;
    GPtrArray *owned; /* blocks and their stored records */
    GStringChunk *ids;
} record_store;

record_store *record_store_new(void);
void record_store_free(record_store *store);

struct store_request {
    row_file *file; /* must outlive the store */
    size_t jobs;    /* 0: the usable cores */
    /* Optional, for a file with no tool, on any thread. With it, every field is checked too. */
    guint64 (*digest)(const json_t *record);
    /* Optional: says which ids to keep. */
    bool (*keep)(const char *id, const void *context);
    const void *context;
};

/* Adds the rest of a file. */
bool record_store_add(record_store *store, const struct store_request *request, GError **error);

static inline size_t record_store_count(const record_store *store) {
    return store->firsts->len;
}

static inline const struct stored_record *record_store_at(const record_store *store, size_t at) {
    return store->firsts->pdata[at];
}

static inline struct place stored_place(const struct stored_record *record) {
    return reader_place(record->file->reader, record->raw);
}

bool record_store_find(const record_store *store, const char *id, size_t *position);

/* Refuses a repeated id, naming both lines. `advice` ends the message. */
bool record_store_check_unique(const record_store *store, const char *advice, GError **error);
