/* Samples in, a summary out: the part of the pipeline that every command shares. */
#pragma once

#include "score/meters.h"
#include "score/recall.h"

/* Is told each scored item's score by the first metric, in the source's order. It has every item of
 * a chunk before the next chunk is taken, so the source may depend on what it has seen. */
struct watch {
    void *context;
    bool (*item)(void *context, size_t position, double score, GError **error);
};

struct scoring_job {
    scheme *rules;               /* the pass may settle its open keys */
    const char *model;           /* the system's name */
    struct meter_request meters; /* its `fields` are the source's */
    const char *on_error;        /* "wrong", "skip" or NULL */
    new_file *per_item;          /* may be NULL */
    /* For a run; NULL otherwise. */
    const run_folder *folder;
    new_file *samples;
    recall *stored;
    bool quiet;
    const struct watch *watch; /* optional; the first metric must score single items */
};

typedef struct scored {
    summary *summary; /* while it is not complete, its scores cover the whole items only */
    statistics *statistics;
    /* With `keep`, outside a run: the fingerprint of each kept item's reference. */
    GArray *references;
    char *gap; /* when incomplete: what is lacking and what to do */
} scored;

/* The evaluator's threads parse, extract and mark too, so the source is read but once. */
scored *score_source(const struct scoring_job *job, struct source *from, GError **error);
void scored_free(scored *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scored, scored_free)

/* Refuses a choice for --on-error that is none. NULL passes. */
bool check_on_error(const char *name, GError **error);
