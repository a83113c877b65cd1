/*
 * Inside a row_file. To add a format, define its `struct format` in a file of this folder and add
 * it to FORMATS.
 */
#pragma once

#include "data/fields.h"
#include "data/input.h"
#include "data/row_file.h"

/* What a system gives, and a failed request lacks. */
#define RESULT_FIELDS                                                                              \
    (TM_ROLE(TM_PREDICTION) | TM_ROLE(TM_SCORE) | TM_ROLE(TM_VERDICT) |                            \
     (LIST_FIELDS & ~(TM_ROLE(TM_CHOICES) | TM_ROLE(TM_RELEVANT))))

#define RANKING_FIELDS (TM_ROLE(TM_RETRIEVED) | TM_ROLE(TM_RELEVANT))

/* How a record becomes a row, as row_file_choose has settled it from the first record. */
struct layout {
    field_set required;             /* every row has these, unless its request failed */
    field_set optional;             /* a row may have these */
    field_set unexpected;           /* the first record lacks these, so no row may have them */
    field_set imported;             /* the importer supplies these */
    const char *paths[FIELD_COUNT]; /* NULL: by its usual names */
    bool ranking;                   /* a list of texts is one output, and not several */

    /* A record with the same keys as the first has these at known places among its members. */
    field_set in_columns;
    guint32 columns[FIELD_COUNT];
    field_set elsewhere; /* and these must be sought in it all the same */

    /* For formats in which every value is a text. */
    field_set lists;      /* a cell that spells a list is one */
    bool reference_lists; /* so is a reference that spells texts, unless the output is a list too */
    bool labelled;        /* the references are labels, and may not be empty */
};

struct row_file {
    struct file_facts facts; /* its `first` is NULL while a format opens it */
    const struct format *format;
    struct input input;
    const char *name;    /* what a record's line is a line of, for messages */
    gint64 start_offset; /* of the first record */
    size_t start_line;
    size_t taken;       /* records since the start */
    bool beside;        /* empty lines at the very end count as records */
    bool warned;        /* of rows that were left out */
    derivation *derive; /* the request's, once the records have their final shape */

    /* For the format to set. */
    void *state;
    arena memory; /* lasts as long as the file */
    bool held;    /* it keeps all the records, so a raw record only says which one */

    /* For field_choice.c to set. */
    size_t first_line; /* of facts.first */
    bool only_faults;  /* no record was found without an error, so `first` may lack its output */
    bool has_calls;    /* its outputs are tool calls, with any text under `text` or `content` */
    field_set vouched; /* optional fields whose given paths have been checked */
    struct layout layout;
};

struct format {
    const char *name;
    const char *extensions[4];
    bool spare_outputs; /* it may hold outputs for items that are not scored */
    bool text_cells;    /* every value is a text, so lists can only be spelt out */

    /* For a file whose extension says nothing: whether the head, in the input's window, fits. NULL
     * for a format that any file fits. */
    bool (*recognise)(const row_file *self);
    /* Reads what comes before the records, and sets `state`. */
    bool (*open)(row_file *self, GError **error);
    /* Sets the next record's text, which lasts until the next call, and its line, which stays 0 at
     * the end. Rewinding resets the input and `taken`, and must need nothing else. */
    bool (*cut)(row_file *self, struct raw_record *raw, GError **error);
    /* The record, or a bare value; NULL on an error. Any thread. */
    const value *(*parse)(const row_file *self, const struct raw_record *raw, arena *memory,
                          GError **error);
    /* Optional: a quicker way to some members of a record. It may decline. */
    bool (*peek)(tm_text text, const char *const *keys, size_t count, arena *memory,
                 const value **members);
    /* Optional: frees what the state holds outside the file's arena. */
    void (*close)(void *state);
};

/* In the order in which they are tried. */
#define FORMATS(X) X(json_format) X(trec_format) X(table_format) X(lines_format)

#define DECLARE_FORMAT(name) extern const struct format name;
FORMATS(DECLARE_FORMAT)

/* The one that the user named, or else that the extension or the head shows; NULL on an error. */
const struct format *format_choose(const row_file *self, GError **error);

/* As the format's `cut`. */
static inline bool format_cut(row_file *self, struct raw_record *raw, GError **error) {
    raw->line = 0;
    if (!self->format->cut(self, raw, error))
        return false;
    self->taken += raw->line != 0;
    return true;
}

/* For a format that has passed over the blank rows from line `first` to line `last`. */
bool check_blank_rows(const row_file *self, size_t first, size_t last, GError **error);

/* Whether one text a line would do, as it does beside other files or for a metric such as length.
 */
static inline bool may_be_texts(const struct read_request *request) {
    field_set needed = request->wanted & ~(TM_ROLE(FIELD_ID) | OPTIONAL_FIELDS);
    return request->side != SIDE_BOTH || needed == TM_ROLE(TM_PREDICTION);
}

/* Whether the path ends with the extension, in any letter case, before any ".gz". */
bool has_extension(const char *path, const char *extension);

/* The keys of the map that row_file_parse puts a bare value in. */
extern const char *const bare_keys[1];

/* In field_choice.c: sets the facts that the first records show. */
bool learn_first_record(row_file *self, GError **error);
