/* Gates for CI: conditions that turn a score or a comparison into exit status 4. */
#pragma once

#include "cli/command.h"
#include "store/summary.h"

struct gate_options {
    GPtrArray *min, *max; /* [TASK:]METRIC=VALUE */
};

extern const struct option_spec gate_option_specs[];

/* Before any work: refuses a gate that is malformed or that no task's metrics would meet.
 * `planned` maps each task's name to the list of its metrics' names. */
bool gates_validate(const struct gate_options *options, const json_t *planned, GError **error);

/* Checks an array of summaries. A null never passes, and a gate that meets no score is bad input.
 * The error names every gate that failed. */
bool gates_check(const struct gate_options *options, const GPtrArray *summaries, GError **error);
