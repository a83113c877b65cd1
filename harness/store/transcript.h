/* What was sent for one sample, and what came back: from a file, a log or an endpoint alike. */
#pragma once

#include "data/row.h"

/* A line of a run's log of outputs. */
struct log_place {
    gint64 offset;
    size_t size; /* with its newline; 0 when the line is not stored */
};

/* All of it is in an arena, and what is not known is NULL. */
struct transcript {
    /* The output's fields (prediction, reasoning, finish reason, log-probabilities, error and the
     * like) and where the user can see them. NULL when the sample is missing. */
    const struct row *reply;
    const value *sent;       /* a list of {role, content}, or a text to continue */
    const value *tool_calls; /* a list of {name, arguments} */
    const value *usage;
    const value *served_model; /* the name that the server gave */
    struct log_place stored;   /* its first line */
};

/* Appends the log's line for an output that came from a file. Any thread. */
void transcript_append_saved(GString *out, const struct item *item, size_t sample,
                             const struct row *reply, arena *memory);

struct log_line;

/* A sample's transcript from its lines, which are in request order: the first failure among them,
 * or else all of them with their lists joined. `file` is where saved outputs came from, or NULL. */
struct transcript transcript_from_lines(const struct log_line *lines, size_t count,
                                        const char *file, arena *memory);

/* The fields of an output that a line's content holds. */
field_set transcript_fields(const value *content);
