/*
 * The entries of a pooled family, for the whole input. A record is the entries of one item, or one
 * entry that tallies all the items like it.
 */
#pragma once

#include "engine/labels.h"

/* The stored column of each kind of label, and then of the numbers. */
extern const char *const tm_store_columns[TM_LABEL_KINDS + 1];

typedef struct {
    const tm_pooling *pooling;
    bool tallies;
    unsigned kinds; /* of label; the first entries settle this and `width` */
    size_t width;
    size_t entries, records;

    tm_array labels[TM_LABEL_KINDS], numbers, counts; /* for each entry */
    tm_array groups;                                  /* for each record, if there are any */
    tm_array ends; /* where each record's entries end; empty while all have one */
    tm_label_set classes, cohorts;

    struct tm_tally *tally; /* a hash table of the records that tally */
    size_t tally_capacity, tallied;

    tm_pool whole;       /* once sealed */
    uint32_t *local_ids; /* scratch for tm_store_select: an id for each class or cohort */
} tm_store;

void tm_store_init(tm_store *store, const tm_pooling *pooling, bool keep_items);
void tm_store_release(tm_store *store);

/* On any thread: merges entries that have the same labels and group, where the store would, and
 * where that is quick. It leaves less to do in turn. False when out of memory. */
bool tm_store_merge_like(const tm_store *store, tm_entries *entries, const uint32_t *groups,
                         size_t group_count, tm_arena *arena);

/* Adds `items` items, whose entries begin at entries->starts. `groups` may be NULL. */
bool tm_store_add(tm_store *store, const tm_entries *entries, size_t items, const uint32_t *groups,
                  tm_arena *scratch, tm_error *error);

/* Ends the input and makes `whole`. `positive` is a key or NULL. False when out of memory. */
bool tm_store_seal(tm_store *store, const char *positive, tm_arena *arena);

/* A pool, and how its entries make up records. */
typedef struct {
    tm_pool pool;
    size_t records;
    const size_t *ends; /* NULL when each record is one entry */
} tm_selection;

static inline size_t tm_record_start(const size_t *ends, size_t record) {
    return ends && record ? ends[record - 1] : record;
}

/* Some records of a sealed store, in `scratch`; all of them when `records` is NULL. */
bool tm_store_select(const tm_store *store, const size_t *records, size_t count, tm_arena *scratch,
                     tm_selection *selection);
