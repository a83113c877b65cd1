#include "base/terminal.h"
#include "cli/shared_options.h"
#include "views/board/leaderboard.h"
#include "views/report/report.h"

#include <math.h>

struct report_options {
    const char *file;
    bool include_private;
    struct results_options results;
    struct output_options output;
};

static const struct option_spec report_option_specs[] = {
    {"file", 0, OPTION_TEXT, offsetof(struct report_options, file), "FILE",
     "where to write it (default: report.html in the results folder)"},
    {"include-private", 0, OPTION_FLAG, offsetof(struct report_options, include_private), NULL,
     "also show the items of private tasks, which may not be republished"},
    {0},
};

static const struct option_group groups[] = {
    {"Options", report_option_specs, 0},
    {"Results", results_option_specs, offsetof(struct report_options, results)},
    {"Output", output_option_specs, offsetof(struct report_options, output)},
    {0},
};

static void announce(const struct report_options *options, const char *path, size_t size) {
    g_autofree char *name = g_utf8_make_valid(path, -1);
    g_autoptr(json_t) line =
        json_pack("{si ss sI}", "format", FORMAT, "report", name, "bytes", (json_int_t)size);
    if (options->output.json)
        json_print_line(line);
    else if (!options->output.quiet)
        say("Wrote %s (%.1f MB)\n", path, fmax(0.1, (double)size / 1e6));
}

static bool run_report(void *context, const GPtrArray *words, GError **error) {
    const struct report_options *options = context;
    if (words->len > 0)
        return bad_input(error, "report takes no '%s'; -o DIR names a results folder",
                         (const char *)words->pdata[0]);
    const char *results = results_folder(&options->results);
    g_autoptr(json_t) leaderboard = leaderboard_update(results, error);
    if (!leaderboard)
        return false;
    leaderboard_warn(leaderboard);
    g_autofree char *path =
        options->file ? g_strdup(options->file) : g_build_filename(results, "report.html", NULL);
    size_t size = 0;
    if (!report_write(leaderboard, results, options->include_private, path, &size, error))
        return false;
    if (!g_str_equal(path, "-"))
        announce(options, path, size);
    return true;
}

const struct command report_command = {
    .name = "report",
    .summary = "write one HTML page of leaderboards, charts and items",
    .usage = "report",
    .description =
        "Writes a self-contained page that needs no network: each board with its intervals and\n"
        "ties, charts, and a browser that sets two models' outputs side by side. The page holds\n"
        "prompts and outputs, so share it as you would your data. Those of private tasks are left "
        "out.",
    .examples = "assay report\nassay report -o nightly --file public/index.html",
    .groups = groups,
    .options_size = sizeof(struct report_options),
    .run = run_report,
};
