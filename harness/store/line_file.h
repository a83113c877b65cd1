/* A stored JSON Lines file, mapped and indexed so that any line can be parsed, on any thread. */
#pragma once

#include "base/json.h"

typedef struct line_file line_file;

/* A torn last line is left out. */
line_file *line_file_open(const char *path, GError **error);
void line_file_free(line_file *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(line_file, line_file_free)

size_t line_file_count(const line_file *file);

/* Lines from number `first`, counted from 0, with their newlines. */
tm_text line_file_text(const line_file *file, size_t first, size_t count);

/* New: the object on a line. A newer `format` is refused. */
json_t *line_file_parse(const line_file *file, size_t index, GError **error);

/* Says that the line is not what assay wrote, and how to mend it. Returns false. */
bool line_file_damaged(const line_file *file, size_t index, GError **error);
