/* A model as judge: a second generation pass, over a run's outputs, with a log of its own. */
#pragma once

#include "model/model.h"

typedef struct judge judge;

/* From the task's `judge` and the --judge options. Sends nothing. Borrows its arguments. */
judge *judge_new(const task *self, const struct model_options *options, GError **error);
void judge_free(judge *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(judge, judge_free)

/* New: the judge's model, rubric and scale, which decide what its scores mean. */
json_t *judge_describe(const judge *self);

/* Judges each output in job->log that `verdicts` lacks; job->prompts is not used. A verdict is
 * stored with `score` (0 to 1) and `prediction` (the judge's words), or with `error` when it is
 * unreadable. Returns as model_generate does. */
json_t *judge_run(judge *self, const struct model_job *job, output_log *verdicts, GError **error);
