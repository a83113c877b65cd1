/* The table for a model card: each model's score on each task, and how it was measured. */
#pragma once

#include "store/summary.h"

/*
 * New: a leaderboard's card. Cells are those of views/markup.h; a score's also has its `value`.
 *
 *     models     their names, the best overall first
 *     rows       {task, metric, shots, items, lower_is_better, cells}, with a cell for each model
 *     totals     the same without shots and items, for the average and the mean rank, where they
 *                mean something
 *     protocols  a table
 *     legend     sentences that say how to read it
 *     notes      what the cells' marks stand for, from 1
 */
json_t *card_new(const json_t *leaderboard);

/* "markdown" and "latex", and then NULL. */
extern const char *const card_formats[];

/* Returns false, having printed nothing, when the card has no row. */
bool card_print(const json_t *leaderboard, const char *format);

/* The card of an array of summaries, and of no other stored run. `failed` is NULL, or a list of
 * {task, model} for the runs that were meant to be among them. */
void card_print_runs(const GPtrArray *summaries, const json_t *failed, const char *format);
