/* A file format is a descriptor in a file of this folder and a row in reader.c. */
#pragma once

#include "data/fields.h"
#include "data/reader.h"

struct format {
    const char *name;
    const char *extensions[4];
    /* It may hold outputs for items that are not scored. */
    bool spare_outputs;
    /* Its lists can only be written as text. */
    bool text_cells;

    /* For a file whose extension says nothing: whether the head, in the input's window, fits. */
    bool (*recognise)(const reader *self);
    /* Optional: reads what comes before the records, and sets the reader's state. */
    bool (*open)(reader *self, GError **error);
    /* Cuts off the next record, whose text lasts until the next call. Its line stays 0 at the end.
     */
    bool (*split)(reader *self, struct raw_record *raw, GError **error);
    /* New: the record, or a bare value. */
    json_t *(*parse)(const reader *self, const struct raw_record *raw, GError **error);
    /* Optional, where all records have the same keys: sets the cells of `fields` from the map's
     * columns, which saves building the record. */
    bool (*pick)(const reader *self, const struct raw_record *raw, const struct field_map *map,
                 field_set fields, json_t **cells, GError **error);
    void (*free_state)(void *state);
};

extern const struct format json_format, trec_format, table_format, lines_format;

/* For a format that has passed over the blank rows from line `first` to line `last`. */
bool check_blank_rows(const reader *self, size_t first, size_t last, GError **error);

/* Whether the path ends with the extension, in any letter case, before any ".gz". */
bool has_extension(const char *path, const char *extension);
