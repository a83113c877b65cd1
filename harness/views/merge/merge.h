/* Making a whole run in a results folder out of runs made elsewhere. Each call returns the new
 * run's summary, and leaves its sources as they were. */
#pragma once

#include "base/json.h"

/* New: joins the summaries of shard_set_order. */
json_t *merge_shards(const char *results, const json_t *shards, GError **error);

/* New: the `merged` of the run that these shards make: the time at which each finished. */
json_t *merge_sources(const json_t *shards);

/* New: copies a run that is whole already. */
json_t *merge_copy(const char *results, const json_t *summary, GError **error);
