/* The paired comparison of two systems within each group of their items. */
#pragma once

#include "views/compare/compare.h"

/* Both sides have one metric, and `groups` are a summary's, of the first side that has any. New:
 * each group's name to its `n` and the figures of its test, as compare_statistics gives them. It is
 * empty where the metric scores no group by itself, or one group holds every item. */
json_t *compare_groups(const json_t *groups, struct contender base, struct contender candidate,
                       GError **error);
