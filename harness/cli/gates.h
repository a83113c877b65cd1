/* Gates for CI: conditions that turn a score or a comparison into exit status 4. */
#pragma once

#include "base/json.h"
#include "cli/command.h"

struct gate_options {
    GPtrArray *min, *max; /* [TASK:]METRIC=VALUE */
};
extern const struct option_spec gate_option_specs[];

/* Before any work: refuses a gate that is malformed or that no task's metrics would meet.
 * `planned` maps each task's name to the list of its metrics' names. */
bool gates_validate(const struct gate_options *options, const json_t *planned, GError **error);

/* New: the `planned` of one summary or comparison. */
json_t *gates_planned(const json_t *summary);

/* Checks a list of summaries. A null never passes. The error names every gate that failed. */
bool gates_check(const struct gate_options *options, const json_t *summaries, GError **error);

/* The gates of `assay compare`. */
struct regression_options {
    bool fail_on_regression;
    GPtrArray *max_drop; /* METRIC=D */
};
extern const struct option_spec regression_option_specs[];

/* Refuses a --max-drop that is malformed or names no metric of the comparison. */
bool regression_validate(const struct regression_options *options, const json_t *comparison,
                         GError **error);

/* Checks the result of compare_scores; --fail-on-regression watches its first `watched` metrics. */
bool regression_check(const struct regression_options *options, const json_t *comparison,
                      size_t watched, GError **error);
