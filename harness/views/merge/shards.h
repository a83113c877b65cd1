/* Sorting shards into the runs that they are parts of. A shard is its summary. */
#pragma once

#include "base/json.h"

/* `sets` is a list of lists of shards that are alike. */
void shard_sets_add(json_t *sets, json_t *shard);

/* Whether a later, whole set of the same task and name has replaced this one. */
bool shard_set_is_stale(const json_t *sets, const json_t *set);

/* New: the set's shards in order. The error names those that are missing, repeated, incomplete, or
 * to be found only in another of the `sets` because they are unlike the rest. */
json_t *shard_set_order(const json_t *sets, const json_t *set, GError **error);

/* Where a run was sharded again after a merge, its shards are there twice. This then drops from
 * the set all those that finished at one of the `merged` times. */
void shard_set_drop_merged(json_t *set, const json_t *merged);
