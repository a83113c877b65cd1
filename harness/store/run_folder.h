/*
 * A run folder, RESULTS/TASK/NAME-HASH. Only store/ knows the names of its files, and
 * docs/stored-files.md describes their keys.
 *
 *     run.json         the record: what was asked; written first
 *     task.yaml        the task file as it was, and examples.json, the few-shot examples
 *     outputs.jsonl    the log of outputs (store/output_log.h); judge-DIGEST.jsonl is a judge's
 *     marks-*.jsonl    derived: the marks that a later run may reuse (store/mark_file.h)
 *     samples.jsonl    derived, for `show` and `report`: a line for each sample
 *     stats-*.jsonl    derived: per-item statistics (store/statistics_file.h)
 *     summary.json     derived, and written last (store/summary.h)
 */
#pragma once

#include "base/file.h"
#include "base/json.h"

typedef struct run_folder {
    char *path;
    json_t *record; /* run.json */
    int lock;
    bool is_new;
} run_folder;

/* Makes a folder for `record`, to which it adds `format` and `created`, and locks it. */
run_folder *run_folder_make(const char *results, const json_t *record, GError **error);
void run_folder_free(run_folder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(run_folder, run_folder_free)

/* Removes the folder if this process made it. Only for one that holds nothing paid for. */
void run_folder_discard(const run_folder *self);

/* Writes run.json again, after a change to the record. */
bool run_folder_save_record(const run_folder *self, GError **error);

/* Keeps what is needed to repeat the run. `examples` may be NULL. */
bool run_folder_save_task(const run_folder *self, const char *task_text, const json_t *examples,
                          GError **error);

/* Drafts that replace a file of the folder when they are committed. Outputs are drafted only where
 * they are copied from elsewhere; those from an endpoint go through store/output_log.h. */
new_file *run_folder_draft_outputs(const run_folder *self, GError **error);
new_file *run_folder_draft(const run_folder *self, const char *name, GError **error);

/* New: a folder's run.json. */
json_t *run_record_read(const char *folder, GError **error);

/* New: the examples that run_folder_save_task kept; NULL when there are none. */
json_t *run_examples_read(const char *folder);

/* ---- Going on with an earlier run ----------------------------------------------------------- */

struct earlier_run {
    char *path;
    json_t *record;
    bool complete; /* or else finished all the same, having stopped early */
    bool stopped_early;
};

/* Whether two records have the same at a path, or both nothing. */
bool records_agree(const json_t *first, const json_t *second, const char *path);

/* New: the runs (struct earlier_run) with this record's task, model and shard, newest first. */
GArray *earlier_runs(const char *results, const json_t *record);

/* Waits for the task's lock, so that two processes which ask the same thing find one run and do not
 * pay for two. Returns the descriptor to close once a folder is chosen, or -1. */
int earlier_runs_lock(const char *results, const json_t *record, GError **error);

/* Locks an earlier run's folder. Where another process has it, *busy is set with the error. */
run_folder *run_folder_reopen(const struct earlier_run *earlier, bool *busy, GError **error);

/* Replaces its record, keeping `created` and setting `resumed`. */
bool run_folder_continue(run_folder *self, const json_t *record, GError **error);

/* Removes the summary and samples, which point into a log that is about to be replaced. */
void run_folder_forget_scores(const run_folder *self);
