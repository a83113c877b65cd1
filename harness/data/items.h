/* A task's items: records of any shape, each with a unique id. Safe to read from any thread. */
#pragma once

#include "data/row.h"

typedef struct items items;

struct items_request {
    /*
     * A task's `data`: a path, or a mapping with `path` or `url` and `sha256`, and optionally
     * `files` (a pattern within a folder; what its * matches becomes each record's `file` field),
     * `columns` (names for a table with no header) and `ids` ([first, last]).
     */
    const json_t *data;
    const char *folder;   /* relative paths start here */
    const char *override; /* --data, in place of the path or address; may be NULL */
    struct field_names names;
    field_set wanted; /* the fields to find; two candidates for one of these is an error */
    size_t jobs;      /* 0: the usable cores */
};

items *items_load(const struct items_request *request, GError **error);
void items_free(items *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(items, items_free)

size_t items_count(const items *set);

/* The fields that were found. Without FIELD_ID, ids are positions from 0. */
field_set items_fields(const items *set);

/* Whether the ids are at the path that the user gave, rather than under a usual name. */
bool items_id_was_given(const items *set);

/* Whether a field is where its usual names alone would have found it. */
bool items_is_usual_field(const items *set, int field);

/* Sets the error for a field that the items lack, with those that they have. */
bool items_fail_lacking(const items *set, int field, GError **error);

/* Whether the items were read from this file, by whatever path. */
bool items_come_from(const items *set, const char *path);

/* The id in a spelling that is the same for 7, 7.0 and "7". */
const char *items_id(const items *set, size_t item);
bool items_find(const items *set, const char *id, size_t *item);

/* Whether an id is one that the task's range of ids leaves out. */
bool items_leave_out(const items *set, const char *id);

/* New: the whole record. Records are kept as text, so this parses. */
json_t *items_record(const items *set, size_t item);

/* Sets the row's item, item_place and id, and each other field that it lacks, from the record. */
void items_fill_row(const items *set, size_t item, const json_t *record, struct row *row);

/* A digest of one record's content, the same whatever file format held it. */
guint64 items_fingerprint(const items *set, size_t item);
