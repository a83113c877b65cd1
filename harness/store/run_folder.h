/*
 * A run folder, RESULTS/TASK/NAME-HASH. Every file states its `format`.
 *
 *     run.json         what was asked; written first
 *     outputs.jsonl    the log (results/output_log.h); judge-DIGEST.jsonl is a judge's
 *     samples.jsonl    derived, for `show` and `report`: a line for each sample, with id, sample,
 *                      status, prompt, reference, output, answer, verdict, detail and `scores`
 *     stats-*.jsonl    derived: per-item statistics (results/stats.h)
 *     summary.json     derived, and written last: the `--json` line and what boards need
 *
 * run.json holds task, model, created (UTC, to the microsecond), key (a digest of all that must
 * agree for a resume), count (of items), limit and shard ({index, count}) where they were given,
 * prompt (prompts_describe) and, for outputs from an endpoint, samples and model_describe's keys.
 *
 * summary.json adds to scoring's summary: run_dir, created, finished, metric (the first, which
 * ranks), settings (for evaluator_restore), stats (the file's name), sampling, usage, sandbox,
 * shard, and `setup`: {items, prompt}, the digests of the items chosen (those of all shards) and
 * of the prompt and shots, with `count`, the number of those items.
 */
#pragma once

#include "score/scoring.h"

typedef struct run_folder {
    char *path;
    json_t *record; /* run.json */
    int lock;
    bool is_new;
} run_folder;

enum run_reuse {
    RUN_NEW,        /* outputs from files, with nothing to pay for */
    RUN_UNFINISHED, /* resume the latest run with this key, if it is unfinished */
    RUN_LATEST,     /* --resume: extend it, finished or not */
};

/* Finds or makes the folder for `record` (run.json without format and created) and locks it. */
run_folder *run_folder_open(const char *results, const json_t *record, enum run_reuse reuse,
                            GError **error);
void run_folder_free(run_folder *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(run_folder, run_folder_free)

/* New: the path of a file in the folder. */
char *run_folder_file(const run_folder *run, const char *name);

/* Writes run.json again, after a change to the record. */
bool run_folder_save_record(const run_folder *run, GError **error);

/* Removes the folder if this process made it. Only for one that holds nothing paid for. */
void run_folder_discard(const run_folder *run);

/* Stores the statistics, then the summary with run_dir, created, finished, metric, settings and
 * stats added. `result` must have been scored with keep_stats. */
bool run_folder_store(const run_folder *run, scores *result, GError **error);

/* New: the folder meant by a path or by TASK/NAME, that name's latest complete run. */
char *run_resolve(const char *results, const char *name, GError **error);
