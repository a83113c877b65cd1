/* Finding runs in a results folder, and the names of their files. */
#pragma once

#include "base/error.h"

/* For store/ alone. */
#define RECORD_FILE "run.json"
#define TASK_FILE "task.yaml"
#define EXAMPLES_FILE "examples.json"
#define OUTPUTS_FILE "outputs.jsonl"
#define JUDGE_FILES "judge-*.jsonl"
#define MARK_FILES "marks-*.jsonl"
#define SAMPLES_FILE "samples.jsonl"
#define SUMMARY_FILE "summary.json"
#define STATISTICS_FILES "stats-*"

/* New: the paths of the folders within `folder`, sorted. */
GPtrArray *subfolders(const char *folder, GError **error);

/* New: the run folders of a results folder, or of one task's folder in it. */
GPtrArray *run_folders_within(const char *folder, GError **error);

/* New: the paths of the files in a folder whose names match a pattern such as JUDGE_FILES. */
GPtrArray *files_matching(const char *folder, const char *pattern);

/* New: a text that changes whenever one of these runs is made or scored. It reads no file. */
char *runs_stamp(const GPtrArray *folders);

/* New: a task's or a model's name as one harmless part of a path. */
char *folder_name(const char *name);

bool folder_holds(const char *folder, const char *name);

bool is_run_folder(const char *folder);

/* Whether the run has been scored, completely or not. */
bool is_scored(const char *folder);

/* Whether an argument means a run, as a folder or as TASK/NAME, rather than a file. */
bool names_a_run(const char *results, const char *argument);

/* Which run of a name is the latest is told by run_order, in store/summary.h. */
enum run_choice {
    LATEST_COMPLETE,
    /* The same, unless that name has a later run: one that is incomplete, unscored or still in
     * shards is STATUS_INCOMPLETE, and a damaged one is bad input. */
    LATEST_IF_COMPLETE,
    LATEST_FINISHED, /* complete, or stopped early under --against */
};

/* New: the folder meant by a path or by TASK/NAME. Shards are meant only by their paths, and
 * the name of a curve means its last step. */
char *run_resolve(const char *results, const char *name, enum run_choice choice, GError **error);

/* New: the same among the folders of the runs of one TASK/NAME, of which there is at least one. */
char *run_choose(const GPtrArray *folders, const char *name, enum run_choice choice,
                 GError **error);

/* New: the time, in UTC and to the microsecond, so that times sort as text. */
char *time_now(void);
