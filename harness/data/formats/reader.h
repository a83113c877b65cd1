/*
 * A file of any format as a series of records. To add a format, define its `struct format` in a
 * file of this folder and add it to FORMATS.
 */
#pragma once

#include "data/fields.h"
#include "data/input.h"
#include "data/row_file.h"

struct reader {
    const struct read_request *request;
    const struct format *format;
    struct input input;
    const char *name;   /* what a record's line is a line of, for messages */
    const value *first; /* the record that fields are learnt from; NULL until that is known */
    size_t taken;       /* records since the start */
    bool beside;        /* empty lines at the very end count as records */

    /* For the format to set. */
    void *state;
    arena memory; /* lasts as long as the reader */
    bool held;    /* it has read the whole input, and its records' texts are its own tokens */

    gint64 start_offset; /* of the first record */
    size_t start_line;
};

struct format {
    const char *name;
    const char *extensions[4];
    bool spare_outputs; /* it may hold outputs for items that are not scored */
    bool text_cells;    /* every value is a text, so lists can only be spelt out */

    /* For a file whose extension says nothing: whether the head, in the input's window, fits. NULL
     * for a format that any file fits. */
    bool (*recognise)(const struct reader *self);
    /* Reads what comes before the records, and sets the reader's state. */
    bool (*open)(struct reader *self, GError **error);
    /* Sets the next record's text, which lasts until the next call, and its line, which stays 0 at
     * the end. Rewinding resets the input and `taken`, and must need nothing else. */
    bool (*cut)(struct reader *self, struct raw_record *raw, GError **error);
    /* The record, or a bare value; NULL on an error. Any thread. */
    const value *(*parse)(const struct reader *self, const struct raw_record *raw, arena *memory,
                          GError **error);
    /* Optional: a quicker way to some members of a record. It may decline. */
    bool (*peek)(tm_text text, const char *const *keys, size_t count, arena *memory,
                 const value **members);
    /* Optional: frees what the state holds outside the reader's arena. */
    void (*close)(void *state);
};

/* In the order in which they are tried. */
#define FORMATS(X) X(json_format) X(trec_format) X(table_format) X(lines_format)

#define DECLARE_FORMAT(name) extern const struct format name;
FORMATS(DECLARE_FORMAT)

/* Chooses the format and reads up to the first record. Close the reader whatever the result. */
bool reader_open(struct reader *self, const struct read_request *request, GError **error);
void reader_close(struct reader *self);

bool reader_rewind(struct reader *self, GError **error);

/* As the format's `cut`. */
static inline bool reader_cut(struct reader *self, struct raw_record *raw, GError **error) {
    raw->line = 0;
    if (!self->format->cut(self, raw, error))
        return false;
    self->taken += raw->line != 0;
    return true;
}

/* For a format that has passed over the blank rows from line `first` to line `last`. */
bool check_blank_rows(const struct reader *self, size_t first, size_t last, GError **error);

/* Whether the path ends with the extension, in any letter case, before any ".gz". */
bool has_extension(const char *path, const char *extension);
