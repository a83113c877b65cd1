/* The options of `assay run`, and the plans that they describe. */
#pragma once

#include "cli/gates.h"
#include "cli/scoring_options.h"
#include "cli/shared_options.h"
#include "run/lm_eval/opening.h"

struct run_options {
    GPtrArray *outputs, *after, *data, *include_paths, *variants;
    const char *name, *shard, *write_batch, *format, *report;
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

/* Completes what holds for the whole command. Clear the options either way. */
bool run_options_settle(struct run_options *options, const GPtrArray *tasks, GError **error);
void run_options_clear(struct run_options *options);

/* The rest take one task's copy of those, as in cli/suite/assignment.h. */

/* Refuses options that contradict each other. */
bool run_options_agree(const struct run_options *options, GError **error);

/* Where its outputs come from, as a set of enum mode. */
unsigned run_options_modes(const struct run_options *options);

/* New: the task's plan, which borrows the options; a group of lm-eval's may have several. The
 * session is needed only for those. */
GPtrArray *run_options_plans(struct run_options *options, const char *file,
                             struct lm_eval_session *lm_eval, GError **error);
