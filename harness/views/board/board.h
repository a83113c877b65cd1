/* One board: runs on the same items, prompt and ranking metric, in order, with ties marked. */
#pragma once

#include "base/json.h"

/* New: a text that is the same for the runs that share a board. */
char *board_key(const json_t *summary);

/* New: a digest of a list of summaries, which changes when any is scored again. */
char *board_stamp(const json_t *summaries);

/* New: the board of a list of summaries, or NULL when none could be read. Each run whose
 * statistics cannot be read is added to `unranked`. */
json_t *board_rank(const json_t *summaries, json_t *unranked);

/* New: a row of the leaderboard's `unranked` for a folder that cannot be read. */
json_t *unreadable_run(const char *folder, const GError *cause);
