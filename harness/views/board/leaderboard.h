/*
 * RESULTS/leaderboard.json: on each board, each name's latest complete run, ranked, with ties
 * marked. docs/stored-files.md describes every key.
 *
 *     {format, boards: [{task, signature, metric, entries: [{rank, model, value, run_dir, ...}]}],
 *      overall, variants, unranked: [{task, model, run_dir, reason}]}
 */
#pragma once

#include "base/json.h"

/* The `reason` of such a run in `unranked`. */
#define REASON_STOPPED_EARLY "stopped early under --against; --resume completes it"

/* New: brings the file up to date with the run folders, under a lock, and returns what it holds.
 * Only what has changed is read again. A run folder that cannot be read is listed in `unranked`,
 * with `unreadable`. A results folder that cannot be written is ranked all the same. */
json_t *leaderboard_update(const char *results, GError **error);

/* New: the leaderboard of these run folders alone, without ratings. Nothing is stored. */
json_t *leaderboard_of(const GPtrArray *folders);

/* New: the same for the runs of a results folder that have one of the names and one of the tasks.
 * An empty array stands for all. */
json_t *leaderboard_select(const char *results, const GPtrArray *names, const GPtrArray *tasks,
                           GError **error);

/* `format` is one of leaderboard_formats, which ends with NULL. */
extern const char *const leaderboard_formats[];
void leaderboard_print(const json_t *leaderboard, const char *format);

/* For the end of a run: the boards that hold any of an array of summaries, as tables. */
void leaderboard_print_runs(const json_t *leaderboard, const GPtrArray *summaries);

/* The same in "json" or "markdown", for the rankings of variants alone; in any other, nothing. */
void leaderboard_print_variants(const json_t *leaderboard, const GPtrArray *summaries,
                                const char *format);

/* One board of ratings, as a table. */
void leaderboard_print_ratings(const json_t *board);

/* A line on standard error for each run folder that could not be read. */
void leaderboard_warn(const json_t *leaderboard);
