/* A window that slides over a file or standard input, gzipped or not. */
#pragma once

#include "data/row.h"

#include <zlib.h>

struct input {
    const char *name; /* for messages; never freed */
    const char *data; /* what has been read and not yet skipped; reading more may move it */
    size_t size;
    bool ended;    /* the window holds all that is left */
    size_t line;   /* of `data`, from 1 */
    char line_end; /* '\n', or '\r' in a file that uses that alone */

    gzFile file;
    char *buffer;
    size_t capacity;
    gint64 file_size; /* 0 for a pipe */
    gint permille_read;
};

/* Fills the window with the file's head, without its byte-order mark. A file that is not text is
 * refused. Close the input whether or not this succeeds. */
bool input_open(struct input *input, const char *path, GError **error);
void input_close(struct input *input);

/* Whether opening the path again would give the same bytes again. */
bool input_can_reopen(const char *path);

/* Widens the window. One that already holds more than `limit` bytes is an oversized record. */
bool input_more(struct input *input, size_t limit, GError **error);

/* Sets *end to the offset of the first line end at or after `from`, or to the end of the input. */
bool input_find_line_end(struct input *input, size_t from, size_t *end, GError **error);

/* Sets *at to the offset of the first byte at or after `from` that is not one of `bytes`. */
bool input_find_other(struct input *input, size_t from, const char *bytes, size_t *at,
                      GError **error);

/* Slides past `size` bytes. They stay readable until the window is next widened. */
void input_skip(struct input *input, size_t size);

/* Slides past the line that ends at `end`, and gives it without its line end. */
tm_text input_take_line(struct input *input, size_t end);

/* From 0 to 1, or negative for a pipe. Any thread. */
double input_fraction(struct input *input);

static inline struct place input_place(const struct input *input) {
    return (struct place){input->name, input->line};
}

size_t count_byte(const char *data, size_t size, char byte);

/* Refuses text that is not UTF-8, with a command that converts it. */
bool check_utf8(tm_text text, struct place place, GError **error);
