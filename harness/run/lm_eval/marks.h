/*
 * lm-evaluation-harness's marks, as a plan's one scorer. Its filters and aggregations see all of a
 * task's replies at once, so it marks them between asking and scoring.
 */
#pragma once

#include "run/lm_eval/child.h"
#include "store/output_index.h"

/* Gives a plan that scorer, for the child's next run, and the metrics that the task declares. */
bool lm_eval_adopt(plan *self, lm_eval_child *child, const json_t *described, GError **error);

/* Has the tool mark the items whose replies are all stored. The plan's metrics become the figures
 * that it then gives, and a summary of them has its very values. */
bool lm_eval_mark(const plan *self, const output_log *log, output_index *index, GError **error);
