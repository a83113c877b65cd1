/* Reading run folders (results/run.h). A loaded summary stands for its run. */
#pragma once

#include "score/scoring.h"

/* New: the paths of the folders within `folder`, sorted. */
GPtrArray *subfolders(const char *folder, GError **error);

/* New: the run folders of a results folder, or of one task's folder in it. */
GPtrArray *run_folders_within(const char *folder, GError **error);

bool is_run_folder(const char *folder);

/* Whether the run has been scored, completely or not. */
bool is_scored(const char *folder);

/* New: the folder's run.json. */
json_t *stored_run_record(const char *folder, GError **error);

/* New: the folder's summary.json, with run_dir set to where the folder now is. Its task, model,
 * finished, metric, stats, setup and each metric's signature are known to be there. */
json_t *stored_summary(const char *folder, GError **error);

/* New: the path of one of the run's files. */
char *stored_path(const json_t *summary, const char *name);

/* New: the run as scores, with its task and model. The arguments are those of stats_read. */
scores *stored_scores(const json_t *summary, const char *const *metrics, bool identified,
                      GError **error);

/* A metric's {value, stderr, ci95, signature}, or NULL. */
json_t *summary_score(const json_t *summary, const char *metric);

/* 1, or -1 for a metric where lower is better. */
double metric_direction(const char *metric);

/* Whether one summary or entry finished after another, which may be NULL. */
bool finished_later(const json_t *a, const json_t *b);

/* The error offers the nearest of the metrics that the run has. */
bool summary_require_metric(const json_t *summary, const char *metric, GError **error);
