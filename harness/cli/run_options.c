#include "cli/run_options.h"

#include "base/limits.h"
#include "cli/effects.h"
#include "cli/model_options.h"
#include "cli/system_names.h"
#include "model/client/traffic.h"
#include "model/endpoint/secrets.h"
#include "store/checkpoint.h"
#include "store/results_folder.h"

#include <math.h>

#define RUN(member) offsetof(struct run_options, member)
static const struct option_spec run_option_specs[] = {
    {"outputs", 0, OPTION_LIST, RUN(outputs), "[NAME=]FILE...",
     "files of outputs, one for each system; or earlier runs, to score them again"},
    {"data", 0, OPTION_EACH, RUN(data), "[TASK=]PATH", "the items, in place of the task's"},
    {"include-path", 0, OPTION_EACH, RUN(include_paths), "FOLDER",
     "a folder of your own tasks for lm-evaluation-harness, to run as lm-eval:TASK"},
    {"variant", 0, OPTION_EACH, RUN(variants), "NAME",
     "run only this one of a task's `variants` (default: each)"},
    {"task-name", 0, OPTION_TEXT, RUN(scoring.task.name), "NAME",
     "the task's name in the results, in place of its own"},
    {"name", 0, OPTION_TEXT, RUN(name), "NAME",
     "the run's name on the leaderboard (default: the model's, or the file's)"},
    {"step", 0, OPTION_TEXT, RUN(scoring.request.step), "N",
     "the training step of these weights; the run is named NAME@N, and the report draws the curve"},
    {"resume", 0, OPTION_FLAG, RUN(scoring.request.resume), NULL,
     "continue the latest matching run, even a finished one, with more items or samples; also "
     "reuse replies and verdicts from another URL"},
    {"shard", 0, OPTION_TEXT, RUN(shard), "I/N",
     "run only part I (from 0) of N; `assay merge` joins the parts"},
    {"dry-run", 0, OPTION_FLAG, RUN(dry_run), NULL,
     "print the requests, estimate their tokens and cost, and send nothing"},
    {"write-batch", 0, OPTION_TEXT, RUN(write_batch), "FILE",
     "write the requests for a provider's batch service, whose results go to --outputs"},
    {"after", 0, OPTION_LIST, RUN(after), "FILE...",
     "results of earlier batches, so that --write-batch asks for the next turns and what failed"},
    {"check", 0, OPTION_FLAG, RUN(check), NULL,
     "check that a code task's solutions pass and an empty answer fails, and that Python scorers "
     "load"},
    {0},
};

static const struct option_spec ending_option_specs[] = {
    {"format", 0, OPTION_TEXT, RUN(format), "NAME",
     "table (the default) or json; markdown or latex print only a table for a model card"},
    {"report", 0, OPTION_TEXT, RUN(report), "FILE",
     "afterwards, write the HTML report to this file"},
    {0},
};

#define AGAINST(member) RUN(scoring.request.against.member)
static const struct option_spec against_option_specs[] = {
    {"against", 0, OPTION_TEXT, AGAINST(run), "RUN",
     "ask in random order, and stop once the model is significantly better or worse than RUN: a "
     "folder, TASK/NAME or NAME"},
    {"margin", 0, OPTION_NUMBER, AGAINST(margin), "D",
     "test instead whether it is worse by more than D, such as 0.02 for two points of accuracy"},
    {"score-range", 0, OPTION_TEXT, AGAINST(range), "LOW,HIGH",
     "the bounds of an item's score, for a scorer with a scale of its own"},
    {"fail-on-regression", 0, OPTION_FLAG, RUN(fail_on_regression), NULL,
     "exit with status 4 if it is worse; with --margin, unless it is shown to be no worse"},
    {0},
};

#define TASK(member) offsetof(struct task_options, member)
const struct option_spec release_option_specs[] = {
    {"release", 0, OPTION_TEXT, TASK(release), "NAME",
     "a release of the task's data, or several separated by commas (default: its first)"},
    {"since", 0, OPTION_TEXT, TASK(since), "DATE",
     "use only the items of this day or month and later, as in 2024-08-01 or 2024-08"},
    {"until", 0, OPTION_TEXT, TASK(until), "DATE",
     "use only the items of this day or month and earlier"},
    {0},
};

const struct option_spec prompt_option_specs[] = {
    {"system", 0, OPTION_TEXT, TASK(system), "TEXT", "the system prompt"},
    {"num-fewshot", 0, OPTION_NUMBER, TASK(num_fewshot), "N",
     "few-shot examples before each prompt (default: the task's)", .max = 10000},
    {"permute", 0, OPTION_TEXT, TASK(permute), "FIELD",
     "shuffle this field across the items, to see how much the model uses it"},
    {0},
};

#define CODE(member) offsetof(struct code_options, member)

const struct option_spec code_option_specs[] = {
    {"language", 0, OPTION_TEXT, CODE(language), "NAME",
     "the language of the answers, in place of the task's"},
    {"python", 0, OPTION_TEXT, CODE(python), "PATH",
     "the Python interpreter, such as a venv's (default: the one that `assay doctor` shows)"},
    {"timeout", 0, OPTION_NUMBER, CODE(timeout), "SECONDS",
     "CPU time for each program (default: the task's, or 3)", 0.001, LIMIT_CODE_SECONDS},
    {"runnable", 0, OPTION_FLAG, CODE(runnable), NULL,
     "skip the items that cannot run here, as for a missing library; the run is ranked separately"},
    {"unsafe-no-sandbox", 0, OPTION_FLAG, CODE(unsafe_no_sandbox), NULL,
     "let programs reach your files and the network"},
    {"trust-scorers", 0, OPTION_FLAG, CODE(trust_scorers), NULL,
     "let Python scorers reach your files, your keys and the network"},
    {0},
};

const struct option_group run_option_groups[] = {
    {"Run", run_option_specs, 0},
    {"Releases", release_option_specs, RUN(scoring.task)},
    {"Results", results_option_specs, RUN(results)},
    {"Output", output_option_specs, RUN(output)},
    {"Table and report", ending_option_specs, 0},
    {"Scoring", scoring_option_specs, RUN(scoring)},
    {"Gates", gate_option_specs, RUN(gates)},
    {"Stopping early", against_option_specs, 0},
    {"Endpoint", endpoint_option_specs, RUN(scoring.request.servers)},
    {"Concurrency, retries and limits", pacing_option_specs, RUN(scoring.request.servers)},
    {"Sampling", sampling_option_specs, RUN(scoring.task.generation)},
    {"Prompts", prompt_option_specs, RUN(scoring.task)},
    {"Judge", judge_option_specs, RUN(scoring.request.servers)},
    {"Generated code", code_option_specs, RUN(scoring.request.code)},
    {"Fields: JSON keys or columns (usual names in brackets)", field_option_specs,
     RUN(scoring.task.fields)},
    {0},
};

/* What is wrong with the choice of where outputs come from, or NULL. */
static const char *source_conflict(const struct run_options *options) {
    const struct request *request = &options->scoring.request;
    const struct endpoint_options *model = &request->servers.model;
    bool is_saved = options->outputs->len > 0;
    if (options->check && (is_saved || model->base_url || options->dry_run || options->write_batch))
        return "--check takes no outputs; run it alone";
    if (options->check)
        return NULL;
    if (is_saved && (model->base_url || options->dry_run || options->write_batch))
        return "--outputs scores saved outputs, so it cannot go with --base-url, --dry-run or "
               "--write-batch";
    if (options->outputs->len > 1 && (options->name || model->model))
        return "one name cannot serve several files; write NAME=FILE for each";
    if (is_saved)
        return NULL;
    if (!model->base_url && !options->write_batch)
        return "say where outputs come from: --outputs FILE, or --base-url URL --model NAME";
    if (!model->model && !options->name)
        return "name the model with --model";
    if (options->write_batch && options->dry_run)
        return "--dry-run and --write-batch each show the requests; choose one";
    return NULL;
}

/* What is wrong with the options that go with --against, or NULL. */
static const char *against_conflict(const struct run_options *options) {
    const struct against_options *against = &options->scoring.request.against;
    if (!against->run)
        return !isnan(against->margin) || against->range || options->fail_on_regression
                   ? "--margin, --score-range and --fail-on-regression go with --against RUN"
                   : NULL;
    if (options->outputs->len > 0 || options->write_batch || options->check)
        return "--against saves requests to an endpoint, and none is asked here; store the whole "
               "run, and use `assay compare`";
    if (options->shard)
        return "--against decides on one sequence of items, so --shard cannot split it; raise "
               "--concurrency";
    if (options->gates.min->len > 0 || options->gates.max->len > 0)
        return "--min and --max watch the score on all the items, which --against may stop short "
               "of; gate with --fail-on-regression and --margin, or leave --against out";
    return NULL;
}

/* What is asked that an lm-eval: task cannot do, or NULL. It is known before lm-eval is started. */
static const char *lm_eval_conflict(const struct run_options *options) {
    if (options->outputs->len > 0 || options->write_batch)
        return "it takes replies from an endpoint, not --outputs or --write-batch; --resume marks "
               "a stored run's replies again";
    if (options->check)
        return "it has no `tests` for --check to try; --dry-run shows its requests";
    if (options->shard)
        return "lm-eval works its figures out from all the documents at once, so --shard cannot "
               "split it; run a group's tasks apart, or raise --concurrency";
    if (options->scoring.request.against.run)
        return "lm-eval marks the documents only once all are answered, so --against cannot stop "
               "it early; run it whole, and use `assay compare`";
    if (options->scoring.task.generation.samples)
        return "its `repeats` say how many samples there are, so leave out --n-samples";
    if (g_strcmp0(options->scoring.request.on_error, "wrong") == 0)
        return "its metrics have no mark for a missing reply; use --on-error skip";
    return NULL;
}

static bool parse_shard(const char *text, struct shard *shard, GError **error) {
    g_auto(GStrv) parts = g_strsplit(text, "/", 2);
    guint64 index = 0, count = 0;
    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_unsigned(parts[1], 10, 1, G_MAXINT, &count, NULL) ||
        !g_ascii_string_to_unsigned(parts[0], 10, 0, count - 1, &index, NULL))
        return bad_input(error, "--shard takes I/N with I from 0 to N - 1, such as 0/4; not '%s'",
                         text);
    *shard = (struct shard){index, count};
    return true;
}

/* New: the options that would have another run's outputs scored as this plan's are. */
static json_t *rescoring_options(struct run_options options, plan *planned) {
    static const char *const shaping =
        " metrics where release since until stem compat extract positive tokenizer min-grade "
        "lowercase ter-options source-field task-name "
        "on-error language python runnable "
        "timeout id-field reference-field relevant-field group-field pair-field text-field "
        "vector-field choices-field judge-model judge-base-url judge-api judge-api-key-env "
        "judge-header judge-extra-body allow-key ";
    /* That command names no model's server, from which the judge could take its options. */
    struct server_options *servers = &options.scoring.request.servers;
    servers->judge = judge_options(servers);
    g_autoptr(GArray) given = options_given(run_option_groups, &options);
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, planned);
    g_autoptr(GPtrArray) arguments = g_ptr_array_new_with_free_func(g_free);
    if (options.scoring.task.data)
        g_ptr_array_add(arguments, g_strconcat("--data=", options.scoring.task.data, NULL));
    if (options.scoring.task.variant)
        g_ptr_array_add(arguments, g_strconcat("--variant=", options.scoring.task.variant, NULL));
    for (size_t i = 0; i < given->len; i++) {
        struct option_value option = g_array_index(given, struct option_value, i);
        g_autofree char *word = g_strconcat(" ", option.spec->name, " ", NULL);
        if (strstr(shaping, word) && check_effect(option.spec, FROM_RUNS, alone, NULL))
            option_append_arguments(arguments, option);
    }
    return command_without_secrets((int)arguments->len, (char **)arguments->pdata, servers);
}

/* Finds out now, and not after the runs, that the report has nowhere to go. */
static bool check_report(const struct run_options *options, GError **error) {
    g_autofree char *folder = options->report ? g_path_get_dirname(options->report) : NULL;
    g_autofree char *whole = folder ? g_canonicalize_filename(folder, NULL) : NULL;
    g_autofree char *results = g_canonicalize_filename(options->scoring.request.results, NULL);
    if (!whole || g_str_equal(whole, results))
        return true;
    g_autoptr(new_file) trial = new_file_open(options->report, error);
    return trial;
}

bool run_options_settle(struct run_options *options, const GPtrArray *tasks, GError **error) {
    static const char *const formats[] = {"table", "json", "markdown", "latex", NULL};
    struct request *request = &options->scoring.request;
    if (tasks->len == 0)
        return bad_input(error, "name a task first, as in `assay run TASK --outputs FILE`; `assay "
                                "list tasks` shows the built-in ones");
    if (!(options->format = output_format(&options->output, options->format, formats, error)))
        return false;
    options->output.json = g_str_equal(options->format, "json");
    request->servers.pacing.traffic = traffic_new();
    request->results = results_folder(&options->results);
    if (!*request->results)
        return bad_input(error, "--results names no folder; leave it out for `results`");
    request->writes_batch = options->write_batch != NULL;
    request->quiet = options->scoring.task.quiet = options->output.quiet;
    request->command = command_without_secrets(options->argc, options->argv, &request->servers);
    json_array_insert_new(request->command, 0, json_string("assay"));
    return check_report(options, error) &&
           (!options->shard || parse_shard(options->shard, &request->selection.shard, error));
}

void run_options_clear(struct run_options *options) {
    json_decref(options->scoring.request.command);
    g_clear_pointer(&options->scoring.request.servers.pacing.traffic, traffic_free);
}

/* Refuses a file to be written that is one of the command's inputs. */
static bool check_written_file(const char *option, const char *path, const GPtrArray *outputs,
                               const GPtrArray *plans, GError **error) {
    for (size_t i = 0; i < outputs->len; i++)
        if (!check_spares_input(option, path, outputs->pdata[i], error))
            return false;
    for (size_t i = 0; path && i < plans->len; i++) {
        const plan *each = plans->pdata[i];
        const char *input = items_come_from(each->set, path) ? path : each->task->path;
        if (!check_spares_input(option, path, input, error))
            return false;
    }
    return true;
}

static bool check_plans(struct run_options *options, const GPtrArray *plans, GError **error) {
    g_autoptr(GPtrArray) outputs = g_ptr_array_new();
    g_autoptr(GPtrArray) names = system_names(options->outputs, outputs, error);
    g_autoptr(GArray) given = options_given(run_option_groups, options);
    for (guint i = 0; names && i < plans->len; i++)
        if (!check_task_settings(plans->pdata[i], given, error))
            return false;
    return names &&
           check_written_file("--per-item", options->scoring.per_item, outputs, plans, error) &&
           check_written_file("--report", options->report, outputs, plans, error) &&
           check_written_file("--write-batch", options->write_batch, options->after, plans, error);
}

unsigned run_options_modes(const struct run_options *options) {
    g_autoptr(GPtrArray) outputs = g_ptr_array_new();
    g_autoptr(GPtrArray) names = system_names(options->outputs, outputs, NULL);
    unsigned modes = 0;
    for (size_t i = 0; names && i < outputs->len; i++)
        modes |= names_a_run(options->scoring.request.results, outputs->pdata[i]) ? FROM_RUNS
                                                                                  : FROM_FILES;
    if (modes)
        return modes;
    return options->check ? CHECKING : options->write_batch ? WRITING_BATCH : FROM_ENDPOINT;
}

static bool has_option(const char *name) {
    return option_find(run_option_groups, &(struct run_options){0}, name).spec;
}

static bool plan_lm_eval(struct run_options *options, const char *name,
                         struct lm_eval_session *session, GPtrArray *plans, GError **error) {
    if (lm_eval_conflict(options))
        return bad_input(error, "%s: %s", name, lm_eval_conflict(options));
    if (options->scoring.task.data)
        return bad_input(
            error, "--data has no effect on %s, whose own file says where its documents are", name);
    return lm_eval_plan(session, name, &options->scoring.task, &options->scoring.request, plans,
                        error);
}

static bool plan_own(struct run_options *options, const char *file, GPtrArray *plans,
                     GError **error) {
    options->scoring.task.has_option = has_option;
    g_autoptr(task) loaded = task_load(file, &options->scoring.task, error);
    if (loaded && !options->scoring.task.variant && json_object_get(loaded->content, "variants"))
        return bad_input(error, "%s is read once for each of its `variants`; save it as a file",
                         file);
    plan *planned =
        loaded ? plan_new(g_steal_pointer(&loaded), &options->scoring.request, error) : NULL;
    if (!planned)
        return false;
    planned->rescore = rescoring_options(*options, planned);
    g_ptr_array_add(plans, planned);
    return true;
}

bool run_options_agree(const struct run_options *options, GError **error) {
    const char *conflict = source_conflict(options), *name = options->scoring.task.name;
    if (conflict || (conflict = against_conflict(options)))
        return bad_input(error, "%s", conflict);
    if (name && !*name)
        return bad_input(error, "--task-name takes a name that is not empty");
    const char *typed = options->scoring.request.step;
    g_autoptr(json_t) step = typed ? step_parse(typed, error) : json_null();
    return step;
}

GPtrArray *run_options_plans(struct run_options *options, const char *file,
                             struct lm_eval_session *lm_eval, GError **error) {
    g_autoptr(GPtrArray) plans = g_ptr_array_new_with_free_func((GDestroyNotify)plan_free);
    bool is_listed = g_str_has_prefix(file, LM_EVAL_PREFIX);
    if ((is_listed ? plan_lm_eval(options, file, lm_eval, plans, error)
                   : plan_own(options, file, plans, error)) &&
        check_plans(options, plans, error))
        return g_steal_pointer(&plans);
    /* Its child may have ended, so the next task starts another. */
    if (is_listed)
        lm_eval->child = NULL;
    return NULL;
}
