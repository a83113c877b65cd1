/* A window that slides over a file or a pipe, gzipped or not, and can go back. For that, a pipe is
 * copied to a temporary file as it is read. A Parquet or Arrow file, or a saved data set, is seen
 * as JSON Lines. */
#pragma once

#include "base/limits.h"
#include "base/place.h"

#include <string.h>

struct input {
    const char *name; /* for messages; never freed */
    const char *data; /* what has been read and not yet skipped; reading more may move it */
    size_t size;
    bool ended;       /* the window holds all that is left */
    size_t line;      /* of `data`, from 1 */
    char line_end;    /* '\n', or '\r' in a file that uses that alone */
    bool converted;   /* from Parquet or Arrow, so each line is a row of the user's file */
    const char *path; /* of what is read, where that can be opened again; else NULL. Never freed */

    /* The rest is private. */
    char *buffer;
    size_t capacity;
    gint64 buffer_offset;
    bool is_pipe, gzipped;
    int fd;
    gint64 origin, stored_size; /* of a file; standard input may start within one */
    _Atomic gint64 position;    /* among the bytes as they are stored */
    struct gzip *gzip;          /* NULL while the input rests */
    /* A pipe's copy. Losing it matters only to a caller that goes back, so the cause is kept. */
    gint64 piped;
    int spool, spool_errno;
};

/* Fills the window with the file's head, without its byte-order mark. "-" is standard input. A file
 * of a foreign kind is refused. A `copy` that is not NULL is read in the path's place. Close the
 * input whether or not this succeeds. */
bool input_open(struct input *input, const char *path, const char *copy, GError **error);
void input_close(struct input *input);

/* Empties the window and, where the file can be opened again, closes it until input_return. */
void input_rest(struct input *input);

/* Goes back to an earlier input_offset, which was on that line. */
bool input_return(struct input *input, gint64 offset, size_t line, GError **error);

/* Widens the window. One that already holds more than `limit` bytes is an oversized record. */
bool input_more(struct input *input, size_t limit, GError **error);

/* Sets *at to the offset of the first byte at or after `from` that is not blank space. */
bool input_find_text(struct input *input, size_t from, size_t *at, GError **error);

/* Slides past `size` bytes. They stay readable until the window is next widened. */
void input_skip(struct input *input, size_t size);

/* From 0 to 1, or negative for a pipe. Any thread. */
double input_fraction(const struct input *input);

/* The slow path of input_find_line_end. */
bool input_widen_to_line_end(struct input *input, size_t *end, GError **error);

/* Sets *end to the offset of the first line end, or to the end of the input. */
static inline bool input_find_line_end(struct input *input, size_t *end, GError **error) {
    const char *found = memchr(input->data, input->line_end, MIN(input->size, LIMIT_ROW_BYTES));
    if (!found)
        return input_widen_to_line_end(input, end, error);
    *end = (size_t)(found - input->data);
    return true;
}

/* Slides past the line that ends at `end`, and gives it without its line end. */
static inline tm_text input_take_line(struct input *input, size_t end) {
    tm_text line = {input->data, end};
    while (line.size && line.data[line.size - 1] == '\r')
        line.size--;
    size_t taken = MIN(end + 1, input->size);
    input->data += taken;
    input->size -= taken;
    input->line++;
    return line;
}

/* How far into the unpacked file a byte of the window is. */
static inline gint64 input_offset(const struct input *input, const char *byte) {
    return input->buffer_offset + (byte - input->buffer);
}

/* Whether opening its path gives these very bytes, at input_offset. */
static inline bool input_is_on_disk(const struct input *input) {
    return input->path && !input->gzipped;
}

static inline struct place input_place(const struct input *input) {
    return (struct place){input->name, input->line};
}
