#include "cli/shared_options.h"
#include "store/results_folder.h"
#include "views/show.h"

struct show_options {
    struct show_request request;
    struct results_options results;
    struct output_options output;
};

#define SHOW(member) offsetof(struct show_options, member)
static const struct option_spec show_option_specs[] = {
    {"metric", 'm', OPTION_TEXT, SHOW(request.metric), "NAME",
     "order the items by this metric (default: the run's first)"},
    {"best", 0, OPTION_FLAG, SHOW(request.best), NULL, "show the best items first, not the worst"},
    {"verdict", 0, OPTION_TEXT, SHOW(request.verdict), "NAME",
     "only samples with this verdict: passed, wrong (any that did not pass), failed, timed_out, "
     "truncated, unparsed, empty, error, ..."},
    {"group", 0, OPTION_TEXT, SHOW(request.group), "NAME", "only the items of this group"},
    {"id", 0, OPTION_EACH, SHOW(request.ids), "ID", "only this item; may be repeated"},
    {"limit", 0, OPTION_COUNT, SHOW(request.limit), "N", "show N items (default: 10)", .min = 1},
    {"full", 0, OPTION_FLAG, SHOW(request.full), NULL, "show every sample, and long texts whole"},
    {0},
};

static const struct option_group groups[] = {
    {"Options", show_option_specs, 0},
    {"Results", results_option_specs, SHOW(results)},
    {"Output", output_option_specs, SHOW(output)},
    {0},
};

static bool run_show(void *context, const GPtrArray *words, GError **error) {
    struct show_options *options = context;
    if (words->len != 1)
        return bad_input(error, "show takes one run: a run folder or TASK/NAME");
    g_autofree char *folder =
        run_resolve(results_folder(&options->results), words->pdata[0], LATEST_FINISHED, error);
    g_autoptr(summary) run = folder ? summary_read(folder, error) : NULL;
    options->request.json = options->output.json;
    return run && show_items(run, &options->request, error);
}

const struct command show_command = {
    .name = "show",
    .summary = "print a run's items, worst first, with the reason for each score",
    .usage = "show RUN",
    .description =
        "Prints each item's prompt, reference, output, extracted answer and verdict. RUN is a run\n"
        "folder, or TASK/NAME for that name's latest finished run. --json prints a line for each\n"
        "sample.",
    .examples = "assay show gsm8k/my-model\n"
                "assay show humaneval/my-model --verdict timed_out\n"
                "assay show humaneval/my-model --id HumanEval/32 --full",
    .groups = groups,
    .options_size = sizeof(struct show_options),
    .run = run_show,
};
