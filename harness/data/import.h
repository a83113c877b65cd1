/* Reads a file of outputs, in any format that assay knows, and joins it to a task's items. */
#pragma once

#include "data/items.h"

/* Takes one sample; the row's cells hold the output's fields and stay the caller's. It is
 * called in the file's order, one call at a time, but not always on the same thread. */
typedef bool (*import_sink)(void *context, const struct row *row, GError **error);

struct import_request {
    const char *path;
    struct field_names names;
    field_set wanted;
    const json_t *stops; /* that end a batch service's replies; may be NULL */
    size_t limit; /* only this many leading items need an output when joining by position; 0: all */
    size_t jobs;  /* 0: the usable cores */
};

/* Joins by id where both sides have one, else by position. A repeated id is a further sample. An
 * unknown id, or an unequal length when joining by position, is an error. */
bool import_outputs(const struct import_request *request, const items *set, import_sink sink,
                    void *context, GError **error);

/* New: entry names for files given as FILE or NAME=FILE. A name is the file's without extensions,
 * or the folder that tells like-named files apart. `paths` receives each FILE, borrowed. */
GPtrArray *entry_names(const GPtrArray *arguments, GPtrArray *paths, GError **error);
