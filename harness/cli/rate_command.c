#include "base/limits.h"
#include "base/terminal.h"
#include "cli/model_options.h"
#include "cli/shared_options.h"
#include "run/rating/judged_runs.h"
#include "run/rating/verdict_files.h"
#include "store/results_folder.h"
#include "views/board/leaderboard.h"
#include "views/board/ratings_board.h"
#include "views/summary_print.h"

struct rate_options {
    struct verdict_file_options files;
    struct judging_options judging;
    struct results_options results;
    struct output_options output;
};

#define RATE(member) offsetof(struct rate_options, member)

static const struct option_spec file_option_specs[] = {
    {"name", 0, OPTION_TEXT, RATE(files.name), "NAME", "the board's name (default: the file's)"},
    {"item-field", 0, OPTION_TEXT, RATE(files.item_field), "KEY",
     "the field for what was asked (item, question_id, prompt)"},
    {"verdict-field", 0, OPTION_TEXT, RATE(files.verdict_field), "KEY",
     "the field for who won (verdict, winner, preference)"},
    {"input-format", 0, OPTION_TEXT, RATE(files.format), "NAME", "json or csv (default: detected)"},
    {0},
};

static const struct option_spec pair_option_specs[] = {
    {"baseline", 0, OPTION_TEXT, RATE(judging.baseline), "RUN",
     "compare each run with this one alone (default: all pairs)"},
    {"rubric", 0, OPTION_TEXT, RATE(judging.rubric), "FILE",
     "what the judge is asked, with {{input}}, {{output_a}} and {{output_b}}"},
    {"limit", 0, OPTION_COUNT, RATE(judging.limit), "N", "only the first N items", 1},
    {"on-error", 0, OPTION_TEXT, RATE(judging.on_error), "skip",
     "leave out the pairs that lack a verdict"},
    {"resume", 0, OPTION_FLAG, RATE(judging.resume), NULL,
     "also reuse the verdicts that this judge gave at another URL"},
    {"judge-max-tokens", 0, OPTION_COUNT, RATE(judging.max_tokens), "N",
     "the judge's longest reply (default: 1024)", 1, LIMIT_TOKENS},
    {0},
};

/* The first is for files, and the next three for runs. */
enum { FILE_GROUP, LAST_RUN_GROUP = 3 };

static const struct option_group groups[] = {
    {"Files of verdicts", file_option_specs, 0},
    {"Runs", pair_option_specs, 0},
    {"Judge", judge_option_specs, RATE(judging.servers)},
    {"Concurrency, retries and limits", pacing_option_specs, RATE(judging.servers)},
    {"Results", results_option_specs, RATE(results)},
    {"Output", output_option_specs, RATE(output)},
    {0},
};

static bool check_options(struct rate_options *options, bool of_runs, GError **error) {
    for (size_t i = FILE_GROUP; i <= LAST_RUN_GROUP; i++) {
        g_autoptr(GArray) given = options_given((struct option_group[]){groups[i], {0}}, options);
        if (given->len && of_runs == (i == FILE_GROUP))
            return bad_input(error, "--%s has no effect here: %s. Leave it out",
                             g_array_index(given, struct option_value, 0).spec->name,
                             of_runs ? "no file of verdicts is read"
                                     : "a file's verdicts need no judge");
    }
    const struct judging_options *judging = &options->judging;
    if (options->files.name && !*options->files.name)
        return bad_input(error, "--name is empty");
    if (judging->on_error && !g_str_equal(judging->on_error, "skip"))
        return bad_input(error, "--on-error takes only skip here, since a verdict that is lacking "
                                "is no loss and no tie");
    return !of_runs || (judging->servers.judge.model && judging->servers.judge.base_url) ||
           bad_input(error,
                     "a judge compares runs; name one with --judge-base-url and --judge-model");
}

static bool run_rate(void *context, const GPtrArray *words, GError **error) {
    struct rate_options *options = context;
    const char *results = results_folder(&options->results);
    if (!words->len)
        return bad_input(error, "name a file of verdicts, or the runs for a judge to compare");
    if (!*results)
        return bad_input(error, "--results names no folder; leave it out for `results`");
    const bool of_runs = names_a_run(results, words->pdata[0]);
    if (!of_runs && options->judging.servers.judge.model &&
        !g_file_test(words->pdata[0], G_FILE_TEST_EXISTS))
        return bad_input(error, "there is no run %s in %s; `assay leaderboard` lists those",
                         (char *)words->pdata[0], results);
    if (!check_options(options, of_runs, error))
        return false;
    const bool quiet = options->output.quiet;
    g_autoptr(contest) rated =
        of_runs ? judged_runs_read(results, words, &options->judging, quiet, error)
                : verdict_files_read(words, &options->files, quiet, error);
    g_autoptr(json_t) board = rated ? ratings_board(rated, error) : NULL;
    if (!board || !ratings_store(results, rated, board, error))
        return false;
    if (options->output.json)
        json_print_line(board);
    else
        leaderboard_print_ratings(board);
    if (!options->output.json && of_runs) {
        say("\n");
        judge_usage_print(json_at(board, "judge_usage"));
    }
    ratings_board_warn(board);
    g_autoptr(json_t) leaderboard = leaderboard_update(results, error);
    return leaderboard;
}

const struct command rate_command = {
    .name = "rate",
    .summary = "rate models from pairwise verdicts, or have a judge compare runs",
    .usage = "rate FILE...\n"
             "rate RUN... --judge-base-url URL --judge-model NAME [--baseline RUN]",
    .description =
        "Gives Bradley-Terry ratings on the Elo scale, with intervals, win rates, ties and the\n"
        "judge's bias for position and length. A file has `item`, `model_a`, `model_b` and\n"
        "`verdict`. A run is a run folder or TASK/NAME; the judge sees each pair of answers in\n"
        "both orders, and its verdicts are kept. The board joins the leaderboard and the report.",
    .examples =
        "assay rate battles.jsonl\n"
        "assay rate chat/old chat/new --judge-base-url http://localhost:8000/v1 --judge-model NAME",
    .groups = groups,
    .options_size = sizeof(struct rate_options),
    .run = run_rate,
};
