/* Printing the result of leaderboard_update. */
#pragma once

#include "base/json.h"

/* For the end of a run: the boards that hold any of an array of summaries, as tables. */
void leaderboard_print_runs(const json_t *leaderboard, const GPtrArray *summaries);

/* A line on standard error for each run folder that could not be read. */
void leaderboard_warn(const json_t *leaderboard);

struct leaderboard_format {
    const char *name;
    void (*print)(const json_t *leaderboard);
};

/* The format of that name: table, json, markdown or csv. */
const struct leaderboard_format *leaderboard_format_find(const char *name, GError **error);
