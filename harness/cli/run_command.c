#include "base/terminal.h"
#include "cli/run_options.h"
#include "cli/system_names.h"
#include "run/live.h"
#include "run/replay.h"
#include "run/saved.h"
#include "store/results_folder.h"
#include "views/board/leaderboard.h"
#include "views/summary_print.h"

/* What the runs of one command have come to so far. */
struct tally {
    const struct run_options *options;
    GPtrArray *summaries;
    GString *gaps;
};

/* Prints a stored run, and keeps only its summary, since its statistics may be large. */
static void take_result(struct tally *tally, run *done) {
    summary *result = g_steal_pointer(&done->result->summary);
    const char *gap = done->result->gap;
    bool json = tally->options->output.json;
    /* With several systems, the board stands in for each one's own table. */
    if (json || tally->options->outputs->len < 2 || gap || result->shard.count) {
        summary_print(result, json);
        say("%s", json ? "" : "\n");
    }
    g_ptr_array_add(tally->summaries, result);
    if (gap)
        g_string_append_printf(tally->gaps, "%s%s / %s is %s", tally->gaps->len ? "\n" : "",
                               result->task, result->model, gap);
    g_clear_pointer(&done->result, scored_free);
}

/* Every file is read and scored before any is stored, so that a bad one leaves nothing behind. */
static bool score_saved(struct tally *tally, const GPtrArray *plans, GError **error) {
    const struct run_options *options = tally->options;
    const struct request *request = &options->scoring.request;
    const char *chosen = options->name ? options->name : request->servers.model.model;
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_autoptr(GPtrArray) names = system_names(options->outputs, paths, error);
    if (!names)
        return false;

    for (size_t i = 0; i < plans->len; i++)
        if (!plan_prepare_scorers(plans->pdata[i], error))
            return false;

    size_t count = (size_t)plans->len * paths->len;
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)run_free);
    g_autofree struct items_sum *sums = g_new(struct items_sum, count);
    for (size_t i = 0; i < count; i++) {
        plan *planned = plans->pdata[i / paths->len];
        const char *path = paths->pdata[i % paths->len], *name = names->pdata[i % paths->len];
        bool is_named = !g_str_equal(path, options->outputs->pdata[i % paths->len]);
        if (is_named && options->name)
            return bad_input(error, "--name has no effect here: %s is named %s already", path,
                             name);
        run *made = NULL;
        if (names_a_run(request->results, path)) {
            made = replay_run(planned, path, is_named ? name : chosen, &sums[i], error);
        } else {
            g_autoptr(saved) file = saved_open(planned, path, error);
            if (file)
                made = saved_run(file, chosen && !is_named ? chosen : name, &sums[i], error);
        }
        if (!made)
            return false;
        g_ptr_array_add(runs, made);
    }
    for (size_t i = 0; i < count; i++) {
        if (!run_store(runs->pdata[i], sums[i], error))
            return false;
        take_result(tally, runs->pdata[i]);
    }
    return true;
}

/* Every task is prepared before the first spends anything. */
static bool ask_model(struct tally *tally, const GPtrArray *plans, GError **error) {
    const struct run_options *options = tally->options;
    const char *name = options->name ? options->name : options->scoring.request.servers.model.model;
    g_autoptr(GPtrArray) lives = g_ptr_array_new_with_free_func((GDestroyNotify)live_free);
    for (size_t i = 0; i < plans->len; i++) {
        live *made = live_new(plans->pdata[i], name, error);
        if (!made)
            return false;
        g_ptr_array_add(lives, made);
    }
    if (options->write_batch)
        return live_write_batch(lives->pdata[0], options->write_batch, options->after, error);
    live_continue_together(lives);
    struct forecast total = {0};
    for (size_t i = 0; options->dry_run && i < lives->len; i++)
        if (!live_print_requests(lives->pdata[i], &total, error))
            return false;
    forecast_print_total(&total);
    if (options->dry_run)
        return true;

    for (size_t i = 0; i < lives->len; i++)
        if (!live_check(lives->pdata[i], error))
            return false;
    for (size_t i = 0; i < lives->len; i++) {
        g_autoptr(run) done = live_run(lives->pdata[i], error);
        if (!done)
            return false;
        take_result(tally, done);
    }
    return true;
}

static bool check_tasks(const struct run_options *options, const GPtrArray *plans, GError **error) {
    for (size_t i = 0; i < plans->len; i++) {
        const plan *planned = plans->pdata[i];
        bool has_check = false;
        for (size_t k = 0; k < planned->scheme->scorers->len; k++) {
            const struct scorer *each = scheme_scorer(planned->scheme, k);
            has_check |= each->state && each->kind->check;
        }
        if (!has_check)
            return bad_input(error, "--check tries a task's `tests`, and %s has none",
                             planned->task->name);
        g_autoptr(GArray) chosen = plan_select(planned, planned->request->selection, error);
        if (!chosen)
            return false;
        struct trial trial = {(const size_t *)chosen->data, chosen->len,
                              !options->output.quiet && !options->output.json, chosen->len, true};
        if (!plan_try_scorers(planned, trial, error))
            return false;
    }
    return true;
}

static bool run_plans(struct run_options *options, GPtrArray *plans, GError **error) {
    struct request *request = &options->scoring.request;
    g_autoptr(new_file) per_item = NULL;
    if (options->scoring.per_item && !(per_item = new_file_open(options->scoring.per_item, error)))
        return false;
    request->per_item = per_item;
    g_autoptr(GPtrArray) summaries = g_ptr_array_new_with_free_func((GDestroyNotify)summary_free);
    g_autoptr(GString) gaps = g_string_new(NULL);
    struct tally tally = {options, summaries, gaps};
    bool ran = (options->outputs->len > 0 ? score_saved : ask_model)(&tally, plans, error);
    if (summaries->len == 0)
        return ran;

    /* Tasks that finished before a failure still reach the board. It needs none of their items. */
    g_ptr_array_set_size(plans, 0);
    g_autoptr(json_t) leaderboard = leaderboard_update(request->results, ran ? error : NULL);
    if (leaderboard && !options->output.quiet)
        leaderboard_warn(leaderboard);
    if (leaderboard && !options->output.json)
        leaderboard_print_runs(leaderboard, summaries);
    if (!leaderboard || !ran || (per_item && !new_file_commit(per_item, error)))
        return false;
    if (gaps->len > 0)
        return fail(error, STATUS_INCOMPLETE, "%s", gaps->str);
    return gates_check(&options->gates, summaries, error) &&
           (!options->fail_on_regression || against_check(summaries, error));
}

static void note_arguments(void *context, int argc, char **argv) {
    struct run_options *options = context;
    options->argc = argc;
    options->argv = argv;
}

static bool run_tasks(void *context, const GPtrArray *words, GError **error) {
    struct run_options *options = context;
    g_autoptr(GPtrArray) plans = NULL;
    if (run_options_settle(options, words, error))
        plans = run_options_plans(options, words, error);
    bool done = plans && (options->check ? check_tasks(options, plans, error)
                                         : run_plans(options, plans, error));
    run_options_clear(options);
    return done;
}

const struct command run_command = {
    .name = "run",
    .summary = "run tasks on saved outputs or a live model, into the leaderboard",
    .usage = "run TASK... --outputs FILE...\nrun TASK... --base-url URL --model NAME\n"
             "run TASK... --check",
    .description =
        "Scores each task's outputs, stores the run in the results folder and updates the\n"
        "leaderboard. TASK is a built-in name (`assay list tasks`), a YAML file (`assay init`),\n"
        "or lm-eval:NAME for a task, group or tag of your lm-evaluation-harness.\n"
        "Outputs join items by an id or another shared field, else by position; a repeated id is "
        "a\n"
        "further sample. A live run that was cut short resumes when the command is repeated.",
    .examples = "assay run summarization --data items.jsonl --outputs outputs/*.jsonl\n"
                "assay run humaneval --outputs my-model=samples.jsonl\n"
                "assay run gsm8k --base-url http://localhost:8080/v1 --model my-model --limit 100\n"
                "assay run lm-eval:piqa --base-url URL --model my-model --api completions\n"
                "assay run gsm8k --outputs gsm8k/my-model --extract boxed",
    .groups = run_option_groups,
    .options_size = sizeof(struct run_options),
    .note_arguments = note_arguments,
    .run = run_tasks,
};
