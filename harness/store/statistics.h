/* Scores made from the per-item statistics of other scores: a part of a run, or several joined. */
#pragma once

#include "score/scoring.h"

/* New: the names of the metrics, in the evaluator's order and ending with NULL. The names
 * themselves are borrowed. */
const char **scores_metric_names(const scores *self);

/* New: scores with no items yet. `metrics` ends with NULL. */
scores *rescore_begin(json_t *settings, const char *const *metrics, GError **error);

/* Adds `count` items, from `first` on, of scores that have ids and the same metrics. */
bool rescore_add(scores *self, const scores *source, size_t first, size_t count, GError **error);

/* Adds items as tables, one for each metric. Their ids and groups, if any, are the last entries
 * of self->ids and self->groups. */
bool rescore_add_tables(scores *self, const tm_table *tables, GError **error);

/* Sets the summary's n, metrics and groups. */
bool rescore_finish(scores *self, GError **error);
