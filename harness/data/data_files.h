/* The files that a task's `data` names. */
#pragma once

#include "data/items.h"

/* New: their paths, in order, downloaded if need be. */
GPtrArray *data_files(const struct data_source *source, GError **error);

/* New: what the * in the last part of the pattern matches in a file's name, or else its stem. */
char *data_file_stem(const char *pattern, const char *path);
