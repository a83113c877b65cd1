/* The read-only files that a program finds beside it: the `files` of a `tests` section. */
#pragma once

#include "task/section.h"
#include "task/template.h"

#include <sandbox.h>

typedef struct support_files {
    GArray *fixed;         /* struct sb_file: those read from beside the task file */
    GHashTable *templates; /* by name: those made from each item's fields */
} support_files;

/* Reads the section's `files`, whose paths start at `folder`. */
support_files *support_files_load(const struct section *tests, const char *folder, GError **error);
void support_files_free(support_files *self);

/* New: the struct sb_files made from one item. */
GArray *support_files_render(const support_files *self, const value *record, GError **error);

/* New: each file's name with the digest of its content, or with its template. */
json_t *support_files_describe(const support_files *self);
