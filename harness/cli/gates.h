/* --min and --max: thresholds that turn a score into exit status 4. */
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

/* Checks a list of summaries. A null never passes. The error names every gate that failed. */
bool gates_check(const struct gate_options *options, const json_t *summaries, GError **error);
