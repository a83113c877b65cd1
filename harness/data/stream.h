/* The bytes of a file or a pipe, unpacked if they are gzipped. A pipe is copied to a temporary file
 * as it is read, so that it too can be read again. */
#pragma once

#include "base/error.h"

typedef struct stream stream;

/* "-" is standard input. `name` is for messages, and is borrowed. */
stream *stream_open(const char *path, const char *name, GError **error);
void stream_free(stream *self);

/* Whether opening its path gives these very bytes. */
bool stream_is_on_disk(const stream *self);

/* Sets *count to the number of bytes read, which is less than `size` only at the end. */
bool stream_read(stream *self, char *to, size_t size, size_t *count, GError **error);

/* Goes back to an offset that has been read. */
bool stream_return(stream *self, gint64 offset, GError **error);

/* Where the file can be opened again, closes it until stream_return. */
void stream_rest(stream *self);

/* From 0 to 1, or negative for a pipe. Any thread. */
double stream_fraction(const stream *self);
