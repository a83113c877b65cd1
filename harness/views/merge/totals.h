/* What a merged run's summary says beyond its scores. */
#pragma once

#include "store/summary.h"

/* New: the first shard's summary, with the counts, usage and circumstances of them all. */
summary *shard_totals(const GPtrArray *shards, GError **error);
