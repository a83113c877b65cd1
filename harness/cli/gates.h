/* Gates for CI: conditions that turn a score or a comparison into exit status 4. */
#pragma once

#include "cli/command.h"
#include "store/summary.h"

struct gate_options {
    GPtrArray *min, *max; /* [TASK:]METRIC=VALUE */
};

extern const struct option_spec gate_option_specs[];

/* Ends a planned name that stands for whichever keys a scorer turns out to give. */
#define PENDING_KEYS ".KEY"

/* Before any work: refuses a gate that is malformed or that no task's metrics would meet.
 * `planned` maps each task's name to the list of its metrics' names. */
bool gates_validate(const struct gate_options *options, const json_t *planned, GError **error);

/* The same for the metrics of an array of summaries. */
bool gates_validate_scored(const struct gate_options *options, const GPtrArray *summaries,
                           GError **error);

/* Checks an array of summaries. A null never passes, and a gate that meets no score is bad input.
 * The error names every gate that failed. */
bool gates_check(const struct gate_options *options, const GPtrArray *summaries, GError **error);

/* --fail-on-regression, for an array of summaries that have `against`. With a margin, a run passes
 * only where it is shown to be within that. */
bool against_check(const GPtrArray *summaries, GError **error);

/* ---- For `compare` -------------------------------------------------------------------------- */

struct regression_options {
    bool fail_on_regression;
    GPtrArray *max_drop; /* [TASK:]METRIC=D */
};

extern const struct option_spec regression_option_specs[];

/* Refuses a --max-drop that is malformed, or on a metric that a list of comparisons lacks. */
bool regression_validate(const struct regression_options *options, const json_t *comparisons,
                         GError **error);

/* --fail-on-regression watches each comparison's first metric, or all of them, and any groups. */
bool regression_check(const struct regression_options *options, const json_t *comparisons,
                      bool watch_all, GError **error);
