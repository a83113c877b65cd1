#include "cli/run_options.h"

#define RUN(member) offsetof(struct run_options, member)
const struct option_spec run_option_specs[] = {
    {"outputs", 0, OPTION_LIST, RUN(outputs), "[NAME=]FILE...",
     "files of outputs, one for each system; or earlier runs, to score them again"},
    {"data", 0, OPTION_EACH, RUN(data), "[TASK=]PATH", "the items, in place of the task's"},
    {"name", 0, OPTION_TEXT, RUN(name), "NAME",
     "the entry's name on the leaderboard (default: the model's, or the file's)"},
    {"resume", 0, OPTION_FLAG, RUN(request.resume), NULL,
     "extend the latest like run, even a finished one, with more items or samples"},
    {"shard", 0, OPTION_TEXT, RUN(shard), "I/N",
     "run only part I (from 0) of N; `assay merge` joins the parts"},
    {"dry-run", 0, OPTION_FLAG, RUN(dry_run), NULL, "show the exact requests and send none"},
    {"write-batch", 0, OPTION_TEXT, RUN(write_batch), "FILE",
     "write the requests for a provider's batch service, whose results go to --outputs"},
    {"check", 0, OPTION_FLAG, RUN(check), NULL,
     "show that a code task's solutions pass and an empty answer fails"},
    {0},
};

#define PROMPT(member) offsetof(struct prompt_options, member)
const struct option_spec prompt_option_specs[] = {
    {"system", 0, OPTION_TEXT, PROMPT(system), "TEXT", "the system prompt"},
    {"num-fewshot", 0, OPTION_NUMBER, PROMPT(num_fewshot), "N",
     "worked examples before each prompt (default: the task's)", .max = 10000},
    {"permute", 0, OPTION_TEXT, PROMPT(permute), "FIELD",
     "shuffle this field across the items, to see how much the model uses it"},
    {0},
};

static bool parse_shard(const char *text, struct run_request *request, GError **error) {
    g_auto(GStrv) parts = g_strsplit(text, "/", 2);
    guint64 index = 0;
    guint64 count = 0;
    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_unsigned(parts[1], 10, 1, G_MAXINT, &count, NULL) ||
        !g_ascii_string_to_unsigned(parts[0], 10, 0, count - 1, &index, NULL))
        return bad_input(error, "--shard takes I/N with I from 0 to N - 1, such as 0/4; not '%s'",
                         text);
    request->shard = index;
    request->shards = count;
    return true;
}

/* What is wrong with the choice of where outputs come from, or NULL. */
static const char *source_conflict(const struct run_options *options, size_t tasks) {
    const struct model_options *endpoint = &options->request.model;
    bool from_files = options->outputs->len > 0;
    if (options->check)
        return from_files || endpoint->base_url ? "--check takes no outputs; run it alone" : NULL;
    if (from_files &&
        (endpoint->base_url || options->dry_run || options->write_batch || options->request.resume))
        return "--outputs scores saved outputs, so it cannot go with --base-url, --dry-run, "
               "--write-batch or --resume";
    if (from_files)
        return options->outputs->len > 1 && (options->name || endpoint->model)
                   ? "one name cannot serve several files; write NAME=FILE for each"
                   : NULL;
    if (!endpoint->base_url && !options->write_batch)
        return "say where outputs come from: --outputs FILE, or --base-url URL --model NAME";
    if (!endpoint->model && !options->name)
        return "name the model with --model";
    return options->write_batch && tasks > 1 ? "--write-batch writes one task; name one" : NULL;
}

bool run_options_settle(struct run_options *options, const GPtrArray *tasks, GError **error) {
    if (tasks->len == 0)
        return bad_input(error, "name a task first, as in `assay run TASK --outputs FILE`; `assay "
                                "list tasks` shows the built-in ones");
    const char *conflict = source_conflict(options, tasks->len);
    if (conflict)
        return bad_input(error, "%s", conflict);
    options->request.results = results_folder(&options->results);
    if (!*options->request.results)
        return bad_input(error, "--results names no folder; leave it out for `results`");
    options->request.quiet = options->output.quiet;
    return !options->shard || parse_shard(options->shard, &options->request, error);
}

/* The path in a --data argument, if the argument is for this task. */
static const char *data_path(const char *argument, const task *loaded, bool only_task) {
    const char *names[] = {loaded->name, loaded->path};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_str_has_prefix(argument, names[i]) && argument[strlen(names[i])] == '=')
            return argument + strlen(names[i]) + 1;
    return only_task ? argument : NULL;
}

/* Takes the task's argument out of `unused`. */
static const char *take_data(GPtrArray *unused, const task *loaded, bool only_task) {
    for (guint i = 0; i < unused->len; i++) {
        const char *path = data_path(unused->pdata[i], loaded, only_task);
        if (path) {
            g_ptr_array_remove_index(unused, i);
            return path;
        }
    }
    return NULL;
}

GPtrArray *run_options_plans(const struct run_options *options, const GPtrArray *tasks,
                             GError **error) {
    g_autoptr(GPtrArray) plans = g_ptr_array_new_with_free_func((GDestroyNotify)plan_free);
    g_autoptr(GPtrArray) unused = g_ptr_array_copy(options->data, NULL, NULL);
    for (size_t i = 0; i < tasks->len; i++) {
        task *loaded = task_load(tasks->pdata[i], error);
        if (!loaded)
            return NULL;
        g_ptr_array_add(
            plans, plan_new(loaded, take_data(unused, loaded, tasks->len == 1), &options->request));
    }
    if (unused->len > 0) {
        bad_input(
            error,
            "--data %s is for no task; give one for each, as TASK=PATH when there are several",
            (const char *)unused->pdata[0]);
        return NULL;
    }
    for (size_t i = 0; i < plans->len; i++)
        if (!plan_prepare(plans->pdata[i], error))
            return NULL;
    return g_steal_pointer(&plans);
}
