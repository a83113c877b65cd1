/* Outputs that are in a file: joined to the items and scored, with a run folder or without. */
#pragma once

#include "data/join/join.h"
#include "model/batch_id.h"
#include "run/run.h"

typedef struct saved {
    plan *plan;
    row_file *outputs;
    derivation *filter;    /* --where, on a file that holds the items too; else NULL */
    GPtrArray *references; /* the files after the first */
    GArray *slice;         /* the positions that --sample takes, in all shards; else NULL */
    char **stops;
    batch_origin *batch; /* NULL for `score` */
} saved;

/* Reads the file's head. For `score`, the first file completes the plan. */
saved *saved_open(plan *self, const char *path, GError **error);
void saved_free(saved *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(saved, saved_free)

/* New: the scores, of which nothing is stored. `filter` may be NULL. With `keep`, they can be
 * compared with another system's. */
scored *saved_score(saved *self, const char *name, const char *filter, bool keep, GError **error);

/* New: a run that is scored but not yet stored, and the sum that run_store takes. */
run *saved_run(saved *self, const char *name, struct items_sum *sum, GError **error);
