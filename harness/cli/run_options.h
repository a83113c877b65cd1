/* The options of `assay run`, and the plans that they describe. */
#pragma once

#include "cli/gates.h"
#include "cli/scoring_options.h"
#include "cli/shared_options.h"

struct run_options {
    GPtrArray *outputs, *after, *data, *include_paths;
    const char *name, *shard, *write_batch;
    bool check, dry_run, fail_on_regression;
    struct scoring_options scoring;
    struct results_options results;
    struct output_options output;
    struct gate_options gates;
    int argc;
    char **argv;
};

extern const struct option_group run_option_groups[];

/* Those that `grade` takes too: two for struct task_options, and one for struct code_options. */
extern const struct option_spec release_option_specs[], prompt_option_specs[], code_option_specs[];

/* Refuses options that contradict each other, and completes the request. Clear them either way. */
bool run_options_settle(struct run_options *options, const GPtrArray *tasks, GError **error);
void run_options_clear(struct run_options *options);

/* New: a plan for each task, with the options checked against them. They borrow the options. */
GPtrArray *run_options_plans(struct run_options *options, const GPtrArray *tasks, GError **error);
