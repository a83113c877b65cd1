/* One board: runs on the same items, prompt and ranking metric, in order, with ties marked. */
#pragma once

#include "base/json.h"

/* Part of every stamp. Raise it when what a board holds changes, so that none is reused. */
#define BOARD_EDITION "7"

/* New: a digest of an array of summaries, which changes when any is scored again. */
char *board_stamp(const GPtrArray *runs);

/* New: the board of an array of summaries, which it sorts. Each run whose statistics cannot be read
 * is moved from the array to `unranked`; NULL when none is left. */
json_t *board_rank(GPtrArray *runs, json_t *unranked);

/* New: a row of the leaderboard's `unranked` for a folder that cannot be read. */
json_t *unreadable_run(const char *folder, const GError *cause);

/*
 * One ranking across tasks. Their metrics share no scale, so it is made of ranks, and a task orders
 * only the models that it can tell apart.
 *
 * New: {boards, entries: [{rank, model, mean_rank, values, tied_with, untested_with}]} for the
 * models that ran every task, or NULL with under two tasks or no such model. `boards` are the
 * positions of the boards used: each task's first. Models that none of those tells apart are tied,
 * or untested if one of them has no test. Each task counts once, so the boards of its variants on
 * the same items share a weight of 1.
 */
json_t *overall_rank(const json_t *boards);

/* Whether two boards are of one task or its variants, on the same items. */
bool share_a_weight(const json_t *board, const json_t *other);

/* The part of its task that a board is, among these boards. */
double board_weight(const json_t *board, const json_t *boards);
