#include "base/terminal.h"
#include "cli/gates.h"
#include "cli/shared_options.h"
#include "views/board/leaderboard.h"
#include "views/merge/merge.h"
#include "views/summary_print.h"

struct merge_options {
    bool allow_mixed;
    struct results_options results;
    struct output_options output;
    struct gate_options gates;
};

static const struct option_spec merge_option_specs[] = {
    {"allow-mixed", 0, OPTION_FLAG, offsetof(struct merge_options, allow_mixed), NULL,
     "join shards that differ in served model, served judge or interpreter; the run lists each"},
    {0},
};

static const struct option_group groups[] = {
    {"Options", merge_option_specs, 0},
    {"Results", results_option_specs, offsetof(struct merge_options, results)},
    {"Output", output_option_specs, offsetof(struct merge_options, output)},
    {"Gates", gate_option_specs, offsetof(struct merge_options, gates)},
    {0},
};

static bool run_merge(void *context, const GPtrArray *words, GError **error) {
    const struct merge_options *options = context;
    if (words->len == 0)
        return bad_input(error, "name the run folders or results folders to merge");
    const struct merge_request request = {results_folder(&options->results), words,
                                          options->allow_mixed, options->output.quiet};
    g_autoptr(GPtrArray) made = g_ptr_array_new_with_free_func((GDestroyNotify)summary_free);
    const bool merged = merge_runs(&request, made, error);
    for (size_t i = 0; i < made->len; i++) {
        say("%s", i > 0 && !options->output.json ? "\n" : "");
        summary_print(made->pdata[i], options->output.json);
    }
    /* The runs that were made reach the board even when another could not be. */
    if (made->len > 0) {
        g_autoptr(json_t) leaderboard = leaderboard_update(request.results, merged ? error : NULL);
        if (!leaderboard)
            return false;
    }
    return merged && gates_check(&options->gates, made, error);
}

const struct command merge_command = {
    .name = "merge",
    .summary = "join shards into whole runs, and gather runs made elsewhere",
    .usage = "merge DIR...",
    .description =
        "Each DIR is a run folder or a results folder. The shards of a run become one run in the\n"
        "results folder, with the scores that it would have had unsharded; whole runs are copied\n"
        "there. A missing, repeated or mismatched shard is an error. The sources are not changed.",
    .examples = "assay merge results\nassay merge node1/results node2/results -o results",
    .groups = groups,
    .options_size = sizeof(struct merge_options),
    .run = run_merge,
};
