/* The options that `score` and `run` share. */
#pragma once

#include "cli/command.h"
#include "run/plan.h"

struct scoring_options {
    struct task_options task;
    struct request request;
    const char *per_item;
};

/* For struct scoring_options: -m, -j, --limit, --stem, --extract, --on-error and the like. */
extern const struct option_spec scoring_option_specs[];

/* For struct field_names: --id-field and the like. */
extern const struct option_spec field_option_specs[];

/* Refuses an option whose file, at `path` unless that is NULL, is this input. */
bool check_spares_input(const char *option, const char *path, const char *input, GError **error);

/* New: each plan's task to the names of its metrics, for gates_validate. */
json_t *planned_metrics(const GPtrArray *plans);
