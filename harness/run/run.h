/*
 * One system's run of one task. It is filled from a file, from an earlier run or from an endpoint,
 * and then scored from its log alone.
 */
#pragma once

#include "store/run_folder.h"
#include "run/plan.h"

typedef struct entry {
    const plan *plan;
    struct selection selection;
    GArray *chosen; /* size_t: its items */
    run_folder *folder;
    output_log *log;
    output_log *judged; /* the judge's, once it has run */
    size_t samples;     /* asked of an endpoint for each item; 0: as many as the log holds */
    field_set asked;    /* the fields that an endpoint is to supply now */
    bool stored;        /* it has a summary */
} entry;

/* Makes or finds the run folder. `record` is run.json so far; the task, the selection and, unless
 * it has one, the prompt are added. */
entry *entry_open(const plan *self, struct selection selection, json_t *record,
                  enum run_reuse reuse, GError **error);

/* An entry that was neither stored nor paid for leaves no folder behind. */
void entry_free(entry *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(entry, entry_free)

/* Takes the outputs of a file, a run folder or TASK/NAME. `name` may be NULL for the last two. */
entry *entry_import(const plan *self, const char *path, const char *name, GError **error);

/* Whether `path` means a run rather than a file. */
bool names_a_run(const char *results, const char *path);

/* Judges, if the plan has a judge, and scores. With `following`, outputs are still arriving. */
scores *entry_score(entry *self, bool following, GError **error);

/* Refuses, before anything is spent, what entry_score would refuse whatever the outputs. */
bool entry_check(const entry *self, GError **error);

/* Adds the run's setup to the summary and stores it. */
bool entry_store(entry *self, scores *result, GError **error);

/* New: the log's samples, with their items and the judge's scores, as rows. */
struct row_source *entry_rows(const entry *self);
