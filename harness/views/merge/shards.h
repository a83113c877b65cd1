/* Sorting shards into the runs that they are parts of. A shard is its summary, and is borrowed. */
#pragma once

#include "store/summary.h"

struct shard_sets {
    GPtrArray *sets;  /* each an array of shards that are alike */
    bool allow_mixed; /* served models and interpreters do not set shards apart */
};

void shard_sets_add(const struct shard_sets *self, summary *shard);

/* Whether a later, whole set of the same task and name has replaced this one. */
bool shard_set_is_stale(const struct shard_sets *self, const GPtrArray *set);

/* New: the set's shards in order. The error names those that are missing, repeated, incomplete, or
 * to be found only in another set because they are unlike the rest. */
GPtrArray *shard_set_order(const struct shard_sets *self, const GPtrArray *set, GError **error);

/* Where a run was sharded again after a merge, its shards are there twice. This then drops from
 * the set all those that finished at one of the `merged` times, which are an object's keys. */
void shard_set_drop_merged(GPtrArray *set, const json_t *merged);

/* New: the first shard's summary, with the counts, usage and circumstances of them all. */
summary *shard_totals(const GPtrArray *shards, GError **error);
