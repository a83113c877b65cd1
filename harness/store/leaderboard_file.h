/* RESULTS/leaderboard.json. It is derived from the run folders, so it can always be made again. */
#pragma once

#include "base/json.h"

/* New: the leaderboard of a results folder. `earlier` is what the file held, to be reused where it
 * still applies; it is empty when the file is absent or damaged, or has been edited. */
typedef json_t *leaderboard_maker(const char *results, const json_t *earlier, GError **error);

/* New: has the leaderboard made and stores it, under a lock, and gives what the file then holds.
 * In a results folder that cannot be written it is made all the same. */
json_t *leaderboard_file_update(const char *results, leaderboard_maker *make, GError **error);
