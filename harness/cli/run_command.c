#include "base/terminal.h"
#include "cli/code_options.h"
#include "cli/gates.h"
#include "cli/model_options.h"
#include "cli/run_options.h"
#include "views/summary_print.h"
#include "data/import.h"
#include "views/board/leaderboard.h"
#include "views/board/leaderboard_print.h"
#include "run/live.h"

/* What the runs of one command have produced so far. */
struct outcome {
    const struct run_options *options;
    bool one_of_many; /* the board then stands in for each entry's own table */
    json_t *summaries;
    GString *gaps;
};

static void record_result(struct outcome *outcome, const scores *result) {
    const json_t *summary = result->summary;
    bool json = outcome->options->output.json;
    if (json || !outcome->one_of_many || result->gap || json_at(summary, "shard")) {
        summary_print(summary, json);
        if (!json && json_at(summary, "usage"))
            model_print_usage(json_at(summary, "usage"));
        if (!json && json_at(summary, "judge_usage")) {
            say("judge ");
            model_print_usage(json_at(summary, "judge_usage"));
        }
        say("%s", json ? "" : "\n");
    }
    json_array_append(outcome->summaries, result->summary);
    if (result->gap)
        g_string_append_printf(outcome->gaps, "%s%s / %s is %s", outcome->gaps->len ? "\n" : "",
                               json_text_at(summary, "task"), json_text_at(summary, "model"),
                               result->gap);
}

static bool import_entries(const struct run_options *options, const GPtrArray *plans,
                           GPtrArray *entries, GError **error) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(NULL);
    g_autoptr(GPtrArray) names = entry_names(options->outputs, paths, error);
    const char *chosen = options->name ? options->name : options->request.model.model;
    for (size_t i = 0; names && i < (size_t)plans->len * paths->len; i++) {
        size_t file = i % paths->len;
        const char *path = paths->pdata[file];
        bool named_inline = !g_str_equal(path, options->outputs->pdata[file]);
        const char *name = names->pdata[file];
        if (!named_inline && (chosen || names_a_run(options->request.results, path)))
            name = chosen;
        entry *made = entry_import(plans->pdata[i / paths->len], path, name, error);
        if (!made)
            return false;
        g_ptr_array_add(entries, made);
    }
    return names != NULL;
}

/* Every file is read and scored before any is stored, so that a bad one leaves nothing behind. */
static bool run_outputs(struct outcome *outcome, const GPtrArray *plans, GError **error) {
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func((GDestroyNotify)entry_free);
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func((GDestroyNotify)scores_free);
    if (!import_entries(outcome->options, plans, entries, error))
        return false;
    for (size_t i = 0; i < entries->len; i++) {
        scores *result = entry_score(entries->pdata[i], false, error);
        if (!result)
            return false;
        g_ptr_array_add(results, result);
    }
    outcome->one_of_many = outcome->options->outputs->len > 1;
    for (size_t i = 0; i < entries->len; i++) {
        if (!entry_store(entries->pdata[i], results->pdata[i], error))
            return false;
        record_result(outcome, results->pdata[i]);
    }
    return true;
}

static bool run_live_task(struct outcome *outcome, live *prepared, GError **error) {
    const struct run_options *options = outcome->options;
    if (options->dry_run)
        return live_print_requests(prepared, error);
    if (options->write_batch)
        return live_write_batch(prepared, options->write_batch, error);
    g_autoptr(scores) result =
        live_run(prepared, options->name ? options->name : options->request.model.model, error);
    if (result)
        record_result(outcome, result);
    return result != NULL;
}

/* Every task is prepared before the first spends anything. */
static bool run_live(struct outcome *outcome, const GPtrArray *plans, GError **error) {
    g_autoptr(GPtrArray) prepared = g_ptr_array_new_with_free_func((GDestroyNotify)live_free);
    for (size_t i = 0; i < plans->len; i++) {
        live *made = live_new(plans->pdata[i], error);
        if (!made)
            return false;
        g_ptr_array_add(prepared, made);
    }
    for (size_t i = 0; i < prepared->len; i++)
        if (!run_live_task(outcome, prepared->pdata[i], error))
            return false;
    return true;
}

static bool check_tasks(const GPtrArray *plans, bool quiet, GError **error) {
    for (size_t i = 0; i < plans->len; i++) {
        const plan *planned = plans->pdata[i];
        g_autoptr(GArray) chosen = selection_items(plan_selection(planned), planned->set);
        if (!planned->tests)
            return bad_input(error, "--check tries a task's `tests`, and %s has none",
                             planned->task->name);
        if (!code_tests_check(planned->tests, (const size_t *)chosen->data, chosen->len, quiet,
                              error))
            return false;
    }
    return true;
}

static bool validate_gates(const struct gate_options *gates, const GPtrArray *plans,
                           GError **error) {
    g_autoptr(json_t) planned = json_object();
    for (size_t i = 0; i < plans->len; i++) {
        const plan *each = plans->pdata[i];
        json_t *names = json_array();
        for (char **name = each->metrics; *name; name++)
            json_array_append_new(names, json_string(*name));
        json_object_set_new(planned, each->task->name, names);
    }
    return gates_validate(gates, planned, error);
}

static bool is_input(const char *path, const struct run_options *options, const GPtrArray *plans) {
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    g_autoptr(GPtrArray) names = entry_names(options->outputs, files, NULL);
    bool found = false;
    for (size_t i = 0; names && i < files->len; i++)
        found |= file_is_same(path, files->pdata[i]);
    for (size_t i = 0; i < plans->len; i++) {
        const plan *each = plans->pdata[i];
        found |= file_is_same(path, each->task->path) || items_come_from(each->set, path);
    }
    return found;
}

static bool spares_inputs(const char *option, const char *path, const struct run_options *options,
                          const GPtrArray *plans, GError **error) {
    return !path || !is_input(path, options, plans) ||
           bad_input(error, "%s would replace the input %s; name another file", option, path);
}

static bool update_board(const struct outcome *outcome, GError **error) {
    if (json_array_size(outcome->summaries) == 0)
        return true;
    g_autoptr(json_t) leaderboard = leaderboard_update(outcome->options->request.results, error);
    if (leaderboard && !outcome->options->output.quiet)
        leaderboard_warn(leaderboard);
    if (leaderboard && !outcome->options->output.json)
        leaderboard_print_runs(leaderboard, outcome->summaries);
    return leaderboard != NULL;
}

static bool run_plans(const struct run_options *options, const GPtrArray *plans, GError **error) {
    g_autoptr(json_t) summaries = json_array();
    g_autoptr(GString) gaps = g_string_new(NULL);
    struct outcome outcome = {.options = options, .summaries = summaries, .gaps = gaps};
    bool ran = (options->outputs->len > 0 ? run_outputs : run_live)(&outcome, plans, error);
    /* Tasks that finished before a failure still reach the board. */
    if (!update_board(&outcome, ran ? error : NULL) || !ran)
        return false;
    if (json_array_size(summaries) == 0) /* requests were only written */
        return true;
    if (options->request.per_item && !new_file_commit(options->request.per_item, error))
        return false;
    if (gaps->len > 0)
        return fail(error, STATUS_INCOMPLETE, "%s", gaps->str);
    return gates_check(&options->gates, summaries, error);
}

static bool run_tasks(void *context, const GPtrArray *words, GError **error) {
    struct run_options *options = context;
    g_autoptr(GPtrArray) plans =
        run_options_settle(options, words, error) ? run_options_plans(options, words, error) : NULL;
    if (!plans || !validate_gates(&options->gates, plans, error))
        return false;
    if (options->check)
        return check_tasks(plans, options->output.quiet || options->output.json, error);
    const char *per_item_path = options->request.scoring.per_item;
    if (!spares_inputs("--per-item", per_item_path, options, plans, error) ||
        !spares_inputs("--write-batch", options->write_batch, options, plans, error))
        return false;
    g_autoptr(new_file) per_item = per_item_path ? new_file_open(per_item_path, error) : NULL;
    options->request.per_item = per_item;
    return (per_item || !per_item_path) && run_plans(options, plans, error);
}

#define AT(member) offsetof(struct run_options, member)
static const struct option_group groups[] = {
    {"Run", run_option_specs, 0},
    {"Results", results_option_specs, AT(results)},
    {"Output", output_option_specs, AT(output)},
    {"Scoring", scoring_option_specs, AT(request.scoring)},
    {"Gates", gate_option_specs, AT(gates)},
    {"Endpoint", endpoint_option_specs, AT(request.model)},
    {"Sampling", sampling_option_specs, AT(request.model)},
    {"Prompts", prompt_option_specs, AT(request.prompt)},
    {"Judge", judge_option_specs, AT(request.model)},
    {"Generated code", code_option_specs, AT(request.code)},
    {"Fields (usual names in brackets)", field_option_specs, AT(request.fields)},
    {0},
};

const struct command run_command = {
    .name = "run",
    .summary = "run tasks on saved outputs or a live model, into the leaderboard",
    .usage = "run TASK... --outputs FILE...\nrun TASK... --base-url URL --model NAME\n"
             "run TASK... --check",
    .description =
        "Scores each task's outputs, stores the run in the results folder and updates the\n"
        "leaderboard. TASK is a built-in name (`assay list tasks`) or a YAML file (`assay init`).\n"
        "Outputs join items by id where both have one, else by position; a repeated id is a\n"
        "further sample. A live run that was cut short resumes when the command is repeated.",
    .examples = "assay run summarization --data items.jsonl --outputs outputs/*.jsonl\n"
                "assay run humaneval --outputs my-model=samples.jsonl\n"
                "assay run gsm8k --base-url http://localhost:8080/v1 --model my-model --limit 100\n"
                "assay run gsm8k --outputs gsm8k/my-model --extract boxed",
    .groups = groups,
    .options_size = sizeof(struct run_options),
    .run = run_tasks,
};
