#include "cli/shared_options.h"
#include "views/board/leaderboard.h"

struct leaderboard_options {
    const char *format;
    GPtrArray *names, *tasks;
    struct results_options results;
    struct output_options output;
};

static const struct option_spec format_option_specs[] = {
    {"format", 0, OPTION_TEXT, offsetof(struct leaderboard_options, format), "NAME",
     "table (the default), json, csv, or markdown or latex for a model card"},
    {0},
};

static const struct option_spec choice_option_specs[] = {
    {"name", 0, OPTION_EACH, offsetof(struct leaderboard_options, names), "NAME",
     "rank only the runs of this name; may be repeated"},
    {"task", 0, OPTION_EACH, offsetof(struct leaderboard_options, tasks), "TASK",
     "rank only the runs of this task; may be repeated"},
    {0},
};

static const struct option_group groups[] = {
    {"Results", results_option_specs, offsetof(struct leaderboard_options, results)},
    {"Which runs", choice_option_specs, 0},
    {"Format", format_option_specs, 0},
    {"Output", output_option_specs, offsetof(struct leaderboard_options, output)},
    {0},
};

static bool run_leaderboard(void *context, const GPtrArray *words, GError **error) {
    const struct leaderboard_options *options = context;
    if (words->len > 0)
        return bad_input(error, "leaderboard takes no '%s'; -o DIR names a results folder",
                         (const char *)words->pdata[0]);
    const char *format =
        output_format(&options->output, options->format, leaderboard_formats, error);
    if (!format)
        return false;
    const char *results = results_folder(&options->results);
    g_autoptr(json_t) leaderboard =
        options->names->len + options->tasks->len > 0
            ? leaderboard_select(results, options->names, options->tasks, error)
            : leaderboard_update(results, error);
    if (!leaderboard)
        return false;
    leaderboard_print(leaderboard, format);
    leaderboard_warn(leaderboard);
    return true;
}

const struct command leaderboard_command = {
    .name = "leaderboard",
    .summary = "rank the stored runs, and mark the ties",
    .usage = "leaderboard [--format table|json|csv|markdown|latex]",
    .description =
        "Ranks each name's latest complete run, and brings leaderboard.json up to date. Runs\n"
        "share a board when their items, prompt, examples and first metric agree. Models are tied\n"
        "when a paired test, corrected for the number of pairs, cannot tell them apart.\n"
        "Markdown and LaTeX give a table for a model card: scores, intervals, items and protocol.",
    .examples = "assay leaderboard\nassay leaderboard -o nightly --format markdown\n"
                "assay leaderboard --name ours --name theirs --format latex",
    .groups = groups,
    .options_size = sizeof(struct leaderboard_options),
    .run = run_leaderboard,
};
