#include "base/task_names.h"
#include "base/terminal.h"
#include "cli/suite/campaign.h"
#include "cli/suite/ending.h"
#include "views/summary_print.h"

#include <stdio.h>

/* ---- --check -------------------------------------------------------------------------------- */

static bool has_check(const plan *planned) {
    for (size_t i = 0; i < planned->scheme->scorers->len; i++) {
        const struct scorer *each = scheme_scorer(planned->scheme, i);
        if (each->state && each->kind->check)
            return true;
    }
    return false;
}

static bool check_task(const plan *planned, const struct output_options *output, GError **error) {
    if (!has_check(planned))
        return bad_input(error, "--check tries a task's `tests`, and %s has none",
                         planned->task->name);
    g_autoptr(GArray) chosen = plan_select(planned, planned->request->selection, error);
    if (!chosen)
        return false;
    struct trial trial = {(const size_t *)chosen->data, chosen->len,
                          !output->quiet && !output->json, chosen->len, true};
    return plan_try_scorers(planned, trial, error);
}

/* Of a suite's tasks, those that have tests are tried. */
static bool check_tasks(campaign *work, GError **error) {
    bool any_has_check = false;
    for (guint i = 0; i < work->bookings->len; i++)
        any_has_check |= has_check(booking_at(work, i)->plan);
    g_auto(problems) found = {0};
    for (guint i = 0; i < work->bookings->len; i++) {
        const booking *each = booking_at(work, i);
        GError *cause = NULL;
        if (has_check(each->plan) || !any_has_check || !each->given->task->place.path)
            check_task(each->plan, &work->command->output, &cause);
        problems_add(&found, NULL, &cause);
    }
    return problems_raise(&found, NULL, error);
}

/* ---- --dry-run and --write-batch ------------------------------------------------------------ */

static bool print_requests(campaign *work, GError **error) {
    struct forecast total = {0};
    for (guint i = 0; i < work->bookings->len; i++) {
        booking *each = booking_at(work, i);
        if (each->path)
            continue;
        if (!booking_open(each, true, error))
            return false;
        live_join(each->live, work->together);
        if (!live_print_requests(each->live, &total, error))
            return false;
        booking_close(each);
    }
    forecast_print_total(&total);
    return true;
}

static bool write_batch(campaign *work, GError **error) {
    const booking *only = booking_at(work, 0);
    if (work->bookings->len > 1 || only->path)
        return bad_input(error,
                         "--write-batch writes one task, for one model and variant; name one");
    return live_write_batch(only->live, work->command->write_batch, work->command->after, error);
}

/* ---- Running -------------------------------------------------------------------------------- */

/* Whether the command ranks it with other systems or variants. */
static bool has_rivals(const campaign *work, const booking *own) {
    g_autofree char *task_name = variant_task(own->result->task);
    for (guint i = 0; i < work->bookings->len; i++) {
        const booking *other = booking_at(work, i);
        g_autofree char *other_name = variant_task(json_text_at(other->record, "task"));
        if (other != own && g_str_equal(task_name, other_name))
            return true;
    }
    return false;
}

/* With rivals, the board stands in for each one's own table. */
static void print_result(const campaign *work, const booking *ended) {
    const summary *result = ended->result;
    bool json = work->command->output.json;
    if (!result || wants_card(work->command))
        return;
    if (json || ended->gap || result->shard.count || result->against || !has_rivals(work, ended)) {
        summary_print(result, json);
        say("%s", json ? "" : "\n");
        (void)fflush(stdout);
    }
}

static bool run_all(campaign *work, GError **error) {
    const char *path = work->command->scoring.per_item;
    g_autoptr(new_file) per_item = path ? new_file_open(path, error) : NULL;
    return (per_item || !path) && campaign_run(work, print_result, per_item, error) &&
           campaign_conclude(work, error);
}

static void note_arguments(void *context, int argc, char **argv) {
    struct run_options *options = context;
    options->argc = argc;
    options->argv = argv;
}

static bool run_tasks(void *context, const GPtrArray *words, GError **error) {
    struct run_options *options = context;
    g_autoptr(GHashTable) warnings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    warn_once(warnings);
    campaign *work = campaign_new(options, words, error);
    bool done = work && (options->check         ? check_tasks
                         : options->write_batch ? write_batch
                         : options->dry_run     ? print_requests
                                                : run_all)(work, error);
    warn_once(NULL);
    g_clear_pointer(&work, campaign_free);
    run_options_clear(options);
    return done;
}

const struct command run_command = {
    .name = "run",
    .summary = "run tasks or suites on saved outputs or a live model, and store the results",
    .usage = "run TASK... --outputs FILE...\nrun TASK... --base-url URL --model NAME\n"
             "run SUITE\nrun TASK... --check",
    .description =
        "Scores each task's outputs, stores the run in the results folder and updates the\n"
        "leaderboard. TASK is a built-in name (`assay list tasks`), a YAML file (`assay init`),\n"
        "or lm-eval:NAME for a task, group or tag of your lm-evaluation-harness. A suite, built\n"
        "in (`assay list suites`) or a file, stands for several tasks, and may name the models.\n"
        "Outputs join items by an id or another shared field, else by position; a repeated id is "
        "a\n"
        "further sample. A live run that was cut short resumes when the command is repeated.",
    .examples = "assay run summarization --data items.jsonl --outputs outputs/*.jsonl\n"
                "assay run humaneval --outputs my-model=samples.jsonl\n"
                "assay run gsm8k --base-url http://localhost:8080/v1 --model my-model --limit 100\n"
                "assay run release.yaml --format markdown --report report.html\n"
                "assay run lm-eval:piqa --base-url URL --model my-model --api completions\n"
                "assay run gsm8k --outputs gsm8k/my-model --extract boxed",
    .groups = run_option_groups,
    .options_size = sizeof(struct run_options),
    .note_arguments = note_arguments,
    .run = run_tasks,
};
