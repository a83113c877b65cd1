/* The data that the report's scripts draw. Its size is bounded, whatever the runs hold. */
#pragma once

#include "base/json.h"

/*
 * New: the leaderboard with more in it.
 *
 *     each entry  code, metrics, confusion, groups, group_count, outcomes, pass_curve
 *     each board  lower_is_better_in, item_metric, items
 *
 * A run whose files cannot be read is named on standard error, and shown without its items.
 */
json_t *report_content(const json_t *leaderboard);
