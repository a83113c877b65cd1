/*
 * The log of a run's outputs, or of a judge's verdicts: JSON Lines, whose keys docs/stored-files.md
 * lists. Replies cost money, so each line is written as it comes and a torn last line is dropped.
 * The run folder's lock keeps other processes out.
 *
 * A sample that takes several requests, one for each choice, window or turn, has a line for each. A
 * later line for the same request replaces an earlier one, except that a failure never replaces a
 * reply.
 */
#pragma once

#include "base/file.h"
#include "store/transcript.h"

struct output_key {
    size_t item, sample;      /* the item's position */
    size_t request, requests; /* which of how many; 0 requests means 1 */
};

/* A digest is 0 where the line has none. */
struct log_line {
    const char *id;
    struct output_key key; /* a line that is read does not know its item's position */
    guint64 item_digest;
    guint64 request_digest;  /* of all that shaped the reply */
    guint64 question_digest; /* of the item's fields that the request was made from */
    const value *content;    /* a map of the output's fields, and whatever else is kept */

    /* Of a line that was read. */
    bool failed;
    struct log_place place;
    size_t number;
};

/* Appends the line's text. Its members replace any of the same names in its content. */
void log_line_append(GString *out, const struct log_line *line);

/* The digests alone of a record; all are 0 unless it is a log's line. */
struct log_line log_line_digests(const value *record);

/* A digest as lines spell it, and back; 0 for any other value. */
const value *digest_to_value(arena *memory, guint64 digest);
guint64 digest_from_value(const value *text);

typedef struct output_log output_log;

enum log_access {
    LOG_READ,
    LOG_PEEK,   /* the same, with no warning of a damaged line */
    LOG_APPEND, /* creates it if need be; scan it before the first append */
};

/* `judge` is the digest of a judge's description, or NULL for the outputs. */
output_log *output_log_open(const char *folder, const char *judge, enum log_access access,
                            GError **error);
void output_log_free(output_log *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(output_log, output_log_free)

const char *output_log_path(const output_log *self);

/* Visits each sound line in order, in flat memory. A line lasts for its call. */
typedef bool log_visitor(void *context, const struct log_line *line, GError **error);
bool output_log_scan(output_log *self, log_visitor *visit, void *context, GError **error);

/* Reads a line again, into the arena. Any thread. */
bool output_log_read(const output_log *self, struct log_place place, arena *memory,
                     struct log_line *line, GError **error);

/* Writes a line, and says where. One thread at a time. */
bool output_log_append(output_log *self, const struct log_line *line, struct log_place *place,
                       GError **error);
bool output_log_flush(output_log *self, GError **error);

/* A draft that replaces the whole log when it is committed. */
new_file *output_log_draft(const char *folder, const char *judge, GError **error);
bool output_log_draft_line(new_file *draft, const struct log_line *line, GError **error);

/* New: the `judge` of each log in the folder that holds a line, ending with NULL. */
char **run_judges(const char *folder);

/* Visits the lines of the folder's samples.jsonl, if it has one, which begin as a log's do. */
bool run_samples_scan(const char *folder, log_visitor *visit, void *context, GError **error);
