/* A board's checkpoints (store/checkpoint.h), as training curves. */
#pragma once

#include "store/summary.h"

/* New: for the checkpoints among a board's summaries, [{name, differences, points: [{model, step,
 * value, stderr, ci95, n, run_dir}]}], with the points in order; or NULL when there are none.
 * `differences` lists how some step was asked otherwise than the last. */
json_t *curves_of(const GPtrArray *runs);

/* New: the summaries, borrowed, without those that a later step of their curve follows. */
GPtrArray *last_steps(const GPtrArray *runs);
