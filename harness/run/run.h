/*
 * One system's run of one task, stored in a run folder. Its outputs come from a file (run/saved.h),
 * an earlier run (run/replay.h) or an endpoint (run/live.h); from there on all go the same way.
 */
#pragma once

#include "run/plan.h"
#include "score/scoring.h"

typedef struct run {
    const plan *plan;
    struct selection selection;
    run_folder *folder;
    bool paid;       /* the folder holds replies, so it stays even if the run is never stored */
    scored *result;  /* once it is scored */
    recall *watched; /* that of run_watch, for run_score to go on from */
    bool stored;
} run;

/* New: the keys of run.json that every run has: version, command, task, model, prompt,
 * limit and shard. The caller adds those that say where the outputs come from. */
json_t *run_record_new(const plan *self, struct selection selection, const char *name,
                       GError **error);

/* Takes the folder, and saves the task there with these few-shot examples, which may be NULL. */
run *run_new(const plan *self, struct selection selection, run_folder *folder,
             const json_t *examples, GError **error);

/* A run that was neither stored nor paid for leaves no folder behind. */
void run_free(run *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(run, run_free)

/* Scores the source into `result` and samples.jsonl. `samples` is the fewest that any item has.
 * With `following`, replies are still arriving and have a progress bar of their own. */
bool run_score(run *self, struct source *from, size_t samples, bool following, GError **error);

/* Scores the source for a watch. It leaves only `result`, and marks for run_score to reuse. */
bool run_watch(run *self, struct source *from, size_t samples, const struct watch *watch,
               GError **error);

/* Completes the summary from the items' sum and from the record's `endpoint`, `sampling`,
 * `samples`, `served_models` and `examples` (a digest); then stores the record and the summary. The
 * caller may first add to result->summary. */
bool run_store(run *self, struct items_sum sum, GError **error);
