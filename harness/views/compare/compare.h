/* The paired comparison of two systems on the same items. */
#pragma once

#include "score/scoring.h"

/*
 * Both were scored with keep_stats and the same metrics. Items are paired by id, and those that
 * one side skipped are left out of both. New:
 *
 *     {format, task, base, new, n, unpaired, metrics: {NAME: {base, new, difference, stderr, ci95,
 *      p, test, detectable, outcome, verdict, gained, lost}}}
 *
 * `outcome` is "better", "worse", "inconclusive" or "untested", and `verdict` says it in a
 * sentence. `gained` and `lost` are {count, items: [{id, base, new}]}, the largest changes first.
 */
json_t *compare_scores(const scores *base, const scores *candidate, GError **error);

/* One line of JSON, or a table and verdicts for a person. */
void comparison_print(const json_t *comparison, bool json);
