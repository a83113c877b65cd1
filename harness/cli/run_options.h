/* The options of `assay run`, and the plans that they describe. */
#pragma once

#include "cli/gates.h"
#include "cli/shared_options.h"
#include "run/plan.h"

struct run_options {
    GPtrArray *outputs, *data;
    const char *name, *shard, *write_batch;
    bool check, dry_run;
    struct run_request request;
    struct results_options results;
    struct output_options output;
    struct gate_options gates;
};

extern const struct option_spec run_option_specs[];

/* For struct prompt_options. */
extern const struct option_spec prompt_option_specs[];

/* Refuses options that contradict each other, and completes `request`. */
bool run_options_settle(struct run_options *options, const GPtrArray *tasks, GError **error);

/* New: a plan for each task. They borrow the options. */
GPtrArray *run_options_plans(const struct run_options *options, const GPtrArray *tasks,
                             GError **error);
