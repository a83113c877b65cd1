/* Which task and name each run in a results folder has, read once for many look-ups. */
#pragma once

#include "base/json.h"

struct catalog_entry {
    char *folder, *task, *model;
    char *curve; /* NULL unless it is a checkpoint (store/checkpoint.h) */
    json_int_t step;
};

/* New: a struct catalog_entry for each run, scored or not, in the order of their folders. */
GArray *catalog_read(const char *results);

static inline const struct catalog_entry *catalog_at(const GArray *catalog, size_t index) {
    return &g_array_index(catalog, struct catalog_entry, index);
}

/* A run that has the NAME, or `with_task` the TASK/NAME; or NULL. The name of a curve means its
 * last step, unless a run has that very name. */
const struct catalog_entry *catalog_find(const GArray *catalog, const char *name, bool with_task);

/* The same for a NAME, with an error that offers the nearest. */
const struct catalog_entry *catalog_require(const GArray *catalog, const char *name,
                                            GError **error);

/* Refuses any of an array of names that is no run's task. */
bool catalog_check_tasks(const GArray *catalog, const GPtrArray *tasks, GError **error);

/* New: the folders, which are borrowed, of a name's runs of a task. */
GPtrArray *catalog_folders(const GArray *catalog, const char *task, const char *model);
