/*
 * Parquet and Arrow files as JSON Lines, a line for each row. pyarrow converts a file once, into
 * the user's cache, where the result is named by the file's content.
 */
#pragma once

#include "base/error.h"

/* New: the path of the conversion of the regular file that is open as `fd`; NULL on an error.
 * `name` is for messages. Several processes may ask for the same one at once. */
char *conversion_of(int fd, const char *name, GError **error);
