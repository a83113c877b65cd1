/* A file's records as rows: a reader, and where in its records the fields are. */
#pragma once

#include "data/fields.h"
#include "data/items.h"
#include "data/reader.h"

typedef struct row_file {
    reader *reader;
    const struct tool *tool; /* the program that wrote it, where that has a layout of its own */
    field_set tool_fields;   /* what the tool supplies; the map holds the rest */
    const char *metrics;     /* the tool's choice for when the user names none; may be NULL */
    bool ids_are_positions;  /* a tool's ids count the items from 0 */
    struct field_map map;
    field_set lists; /* cells whose text spells a list */
    bool labelled;   /* its references are a table's column of labels */

    /* For the caller to set before it chooses the fields. */
    const items *set;     /* that outputs belong to; a tool then gives their ids, and raw outputs */
    const json_t *stops;  /* strings that end a batch service's replies */
    const char *filter;   /* the chain to read from a log that has several */
    bool matches_exactly; /* its texts will be matched as they stand, so a log's marks must agree */
} row_file;

row_file *row_file_open(const struct read_request *request, GError **error);
void row_file_free(row_file *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(row_file, row_file_free)

/* The fields that it could supply. */
field_set row_file_offers(const row_file *file);

/* Finds the wanted fields, once, before any row is read. For those in `strict`, a path that the
 * user gave must be there; the others fall back on their usual names. */
bool row_file_choose(row_file *file, field_set wanted, field_set strict, GError **error);

static inline field_set row_file_fields(const row_file *file) {
    return file->map.found | file->tool_fields;
}

static inline bool row_file_has(const row_file *file, int field) {
    return row_file_fields(file) & TM_ROLE(field);
}

/* Sets the error for a field that was not found. */
bool row_file_fail_lacking(const row_file *file, int field, GError **error);

/* Appends a record's rows, with the cells of `fields`: one row, or from a tool any number. Any
 * thread, as are those below. */
bool row_file_read(const row_file *file, const struct raw_record *raw, field_set fields,
                   GArray *rows, GError **error);

/* For a file with no tool: sets those cells, which must be NULL, in a row. */
bool row_file_fill(const row_file *file, const struct raw_record *raw, field_set fields,
                   struct row *row, GError **error);

/* The same, from a record that is already parsed. */
bool row_file_fill_from(const row_file *file, const json_t *record, struct place place,
                        field_set fields, struct row *row, GError **error);
