/*
 * A run's per-item statistics, from which any selection of its items can be scored again without
 * the outputs. The file is JSON Lines, with a line for each metric so that a reader parses only
 * what it needs:
 *
 *     {"format": 1, "n": 2, "metrics": ["rouge1"], "settings": {...}}
 *     {"ids": ["a", "b"], "groups": ["x", "y"]}
 *     {"metric": "rouge1", "columns": {NAME: {"numbers": [], "texts": [], "offsets": []}}}
 *
 * A column is a tm_column. Numbers read back exactly: NaN is null, infinities "inf" and "-inf".
 */
#pragma once

#include "score/scoring.h"

/* `result` must have been scored with keep_stats. */
bool stats_write(const char *path, const scores *result, GError **error);

/* New: scores whose summary is {n, metrics, groups}. `metrics` ends with NULL.
 * Without `identified`, ids and groups are left unread. */
scores *stats_read(const char *path, const char *const *metrics, bool identified, GError **error);
