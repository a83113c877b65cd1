/*
 * A file of any format as a series of JSON records. Cutting it into records is cheap and done in
 * turn; parsing one is costly and can be done on any thread, at any time until the reader is freed.
 */
#pragma once

#include "data/input.h"

#include <stdint.h>

/* What the user brought a file as. */
enum side {
    SIDE_BOTH, /* outputs beside their references */
    SIDE_OUTPUTS,
    SIDE_REFERENCES,
    SIDE_ITEMS,
};

struct read_request {
    const char *path; /* "-" is standard input */
    enum side side;
    struct field_names names;
    field_set wanted;
    const char *format;    /* NULL: by extension, or else by content */
    const json_t *columns; /* names for a table with no header; may be NULL */
};

/* One record, not yet parsed. */
struct raw_record {
    tm_text text;
    size_t line;
};

/* The one key of a record made from a bare value, such as a line of text. */
#define BARE_KEY "text"

typedef struct reader {
    struct read_request request;
    struct input input;
    const struct format *format;
    void *state;      /* the format's */
    const char *name; /* what a record's line is a line of, for messages */
    json_t *first;    /* the first record, from which the fields are learnt */
    bool bare;        /* its records are bare values */
    bool padding;     /* empty lines at the very end count as records */
    struct raw_record first_raw;
    bool first_taken;
} reader;

/* A file with no record is an error. */
reader *reader_open(const struct read_request *request, GError **error);
void reader_free(reader *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(reader, reader_free)

/* Records with a copy of their text, in one allocation for g_free. */
struct block {
    size_t count;
    struct raw_record records[];
};

/* New: the next records, at most `most`, and about as many as suit one turn of a thread. The
 * block is empty at the end. Empty lines that end a file of texts are left unread. */
struct block *reader_take(reader *self, size_t most, GError **error);

/* New: `count` records to stand beside another file's, or fewer at the end. Here an empty line at
 * the end of a file of texts is a record. */
struct block *reader_take_exactly(reader *self, size_t count, GError **error);

/* Reads to the end, and adds the number of records passed to *count. */
bool reader_count_rest(reader *self, size_t *count, GError **error);

/* New: the record as an object, which the caller must not change. */
json_t *reader_parse(const reader *self, const struct raw_record *raw, GError **error);

static inline struct place reader_place(const reader *self, const struct raw_record *raw) {
    return (struct place){self->name, raw->line};
}

/* New: a file's name without its folder, ".gz" and its extension. */
char *file_stem(const char *path);
