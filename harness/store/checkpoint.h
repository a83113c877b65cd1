/*
 * A checkpoint is a run at one step of training. Its name is its curve's, an @ and the step, as in
 * "my-model@2000", so whatever keeps two names apart keeps two steps apart: no reply, board entry
 * or shard of one is ever taken for another's. Its record and its summary also hold `step`.
 */
#pragma once

#include "base/json.h"

/* New: the integer that --step gives. */
json_t *step_parse(const char *text, GError **error);

/* New: the name of a curve's run at a step. A name that ends in that step stays as it is, and so
 * does any without a step, which is NULL. */
char *checkpoint_name(const char *name, const json_t *step);

/* New: the reverse. */
char *curve_name(const char *name, const json_t *step);

/* Makes a run's record that of a checkpoint, unless the step is NULL. */
void record_set_step(json_t *record, json_t *step);
