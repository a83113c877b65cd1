/* RESULTS/leaderboard.json: each name's latest complete run, ranked, with ties marked. */
#pragma once

#include "base/json.h"

/* New: rebuilds the file from the run folders, under a lock, and returns what it holds. */
json_t *leaderboard_update(const char *results, GError **error);
