/* What the names of a data set's files say: which hold data, of which split, in how many shards.
 * Paths are relative to a `top`, which is an address or "". */
#pragma once

#include "base/error.h"

/* New: what the * of a pattern matches in a name; NULL if it has none, or does not match. */
char *star_match(const char *pattern, const char *name);

/* New: the same, for the first part of a path in which the pattern has a *. A name that is matched
 * whole gives NULL too, since its stem says more. */
char *first_star_match(const char *pattern, const char *path);

/* Narrows a folder's files to those that hold data. It refuses them unless they can be one split,
 * since examples for training must not be scored by mistake. */
bool file_names_keep_data(const char *top, GPtrArray *paths, GError **error);

/* Whether they are named as in test-00001-of-00003.parquet, in one folder, and none is missing. */
bool file_names_are_all_shards(const GPtrArray *paths);

/* New: a few of the data files, each on a line of its own, with shards as one pattern; or NULL.
 * Those that start as `near` does come first, and then those of a test split. */
char *file_names_offer(const char *top, const GPtrArray *paths, const char *near);
