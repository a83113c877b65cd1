/*
 * A live run under --against. Its items are scored in a random order as they end, until a test that
 * may be looked at after each has an outcome. Those items are then scored for the run's files.
 */
#pragma once

#include "model/model.h"
#include "run/against/baseline.h"
#include "run/log_source.h"
#include "run/run.h"

/* New: the `against` of the run's record, which says what is asked. */
json_t *decision_describe(const baseline *base, const struct against_options *options);

/* Has the model fill `output` as far as it takes, and sets the run's result. `replies` is as it
 * would be for all the items, and has not been started. */
bool decide(const baseline *base, run *made, model *asked, struct model_output *output,
            struct log_source replies, GError **error);
