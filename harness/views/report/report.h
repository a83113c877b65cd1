/* The report: one HTML page, whose size is bounded whatever the runs hold. */
#pragma once

#include "base/json.h"

/*
 * Adds to a leaderboard the rest of what the page's scripts draw:
 *
 *     each entry  code, metrics, confusion, groups, group_count, outcomes, pass_curves
 *     each board  lower_is_better_in, item_metric, items
 *     the whole   card
 *
 * A run whose files cannot be read is named on standard error, and shown without its items. Unless
 * `shows_private`, a board with any private run has `withheld` in place of all its items' texts.
 */
void report_add_content(json_t *leaderboard, bool shows_private);

/* New: assets/report.html with its styles, its scripts and that content set into it. */
GString *report_page(const json_t *content);

/* The bytes that an object or list takes in the page. */
size_t report_page_cost(const json_t *value);

/* Does both for a results folder's leaderboard, and replaces `path` with the page. */
bool report_write(json_t *leaderboard, const char *results, bool include_private, const char *path,
                  size_t *size, GError **error);
