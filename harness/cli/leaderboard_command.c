#include "cli/shared_options.h"
#include "views/board/leaderboard.h"

struct leaderboard_options {
    const char *format;
    struct results_options results;
    struct output_options output;
};

static const struct option_spec format_option_specs[] = {
    {"format", 0, OPTION_TEXT, offsetof(struct leaderboard_options, format), "NAME",
     "table (the default), json, markdown or csv"},
    {0},
};

static const struct option_group groups[] = {
    {"Results", results_option_specs, offsetof(struct leaderboard_options, results)},
    {"Format", format_option_specs, 0},
    {"Output", output_option_specs, offsetof(struct leaderboard_options, output)},
    {0},
};

static bool run_leaderboard(void *context, const GPtrArray *words, GError **error) {
    const struct leaderboard_options *options = context;
    if (words->len > 0)
        return bad_input(error, "leaderboard takes no '%s'; -o DIR names a results folder",
                         (const char *)words->pdata[0]);
    if (options->output.json && options->format && !g_str_equal(options->format, "json"))
        return bad_input(error, "--json and --format %s ask for different things; give one",
                         options->format);
    const char *usual = options->output.json ? "json" : "table";
    const char *format = options->format ? options->format : usual;
    if (!g_strv_contains(leaderboard_formats, format))
        return fail_unknown(error, "format", format, leaderboard_formats);
    g_autoptr(json_t) leaderboard = leaderboard_update(results_folder(&options->results), error);
    if (!leaderboard)
        return false;
    leaderboard_print(leaderboard, format);
    leaderboard_warn(leaderboard);
    return true;
}

const struct command leaderboard_command = {
    .name = "leaderboard",
    .summary = "rank the stored runs, and mark the ties",
    .usage = "leaderboard [--format table|json|markdown|csv]",
    .description =
        "Ranks each name's latest complete run, and brings leaderboard.json up to date. Runs\n"
        "share a board when their items, prompt, examples and first metric agree. Models are tied\n"
        "when a paired test, corrected for the number of pairs, cannot tell them apart.",
    .examples = "assay leaderboard\nassay leaderboard -o nightly --format markdown",
    .groups = groups,
    .options_size = sizeof(struct leaderboard_options),
    .run = run_leaderboard,
};
