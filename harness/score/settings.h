/* The evaluator's settings as JSON, which a run stores so that its statistics can be reread. */
#pragma once

#include "score/scoring.h"

/* New. `context` is appended to every signature. */
json_t *settings_describe(const struct scoring_options *options, field_set fields,
                          const char *context);

/* The library's settings, which borrow from `settings`. */
tm_settings settings_read(const json_t *settings);

/* Sets the error, and its exit status, from the library's. Returns false. */
bool fail_metric(GError **error, const tm_error *problem);
