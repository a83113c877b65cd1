#include "cli/effects.h"
#include "cli/model_options.h"
#include "cli/run_options.h"
#include "model/endpoint/endpoint.h"
#include "model/model.h"
#include "run/grading.h"
#include "run/lm_eval/opening.h"

#include <math.h>

struct grade_options {
    bool prompts;
    struct scoring_options scoring;
    struct output_options output;
};

#define GRADE(member) offsetof(struct grade_options, member)
static const struct option_spec grade_option_specs[] = {
    {"data", 0, OPTION_TEXT, GRADE(scoring.task.data), "PATH", "the items, in place of the task's"},
    {"prompts", 0, OPTION_FLAG, GRADE(prompts), NULL,
     "print each item's id and prompt, and grade nothing"},
    {"api", 0, OPTION_TEXT, GRADE(scoring.request.servers.model.api), "NAME",
     "for --prompts: chat gives messages (default: text, where the task allows)"},
    {"allow-key", 0, OPTION_EACH, GRADE(scoring.request.servers.allowed_keys), "VARIABLE=URL",
     "let a task's scorer send this key to this server"},
    {0},
};

static const struct option_group groups[] = {
    {"Options", grade_option_specs, 0},
    {"Releases", release_option_specs, GRADE(scoring.task)},
    {"Output", output_option_specs, GRADE(output)},
    {"Scoring", scoring_option_specs, GRADE(scoring)},
    {"Prompts", prompt_option_specs, GRADE(scoring.task)},
    {"Judge", judge_option_specs, GRADE(scoring.request.servers)},
    {"Concurrency, retries and limits", pacing_option_specs, GRADE(scoring.request.servers)},
    {"Generated code", code_option_specs, GRADE(scoring.request.code)},
    {"Fields: JSON keys or columns (usual names in brackets)", field_option_specs,
     GRADE(scoring.task.fields)},
    {0},
};

static bool check_options(struct grade_options *options, plan *planned, GError **error) {
    static const char *const of_runs[] = {"on-error", "per-item", NULL};
    static const char *const of_prompts[] = {"limit", "sample", NULL};
    g_autoptr(GArray) given = options_given(groups, options);
    for (size_t i = 0; i < given->len; i++) {
        const char *name = g_array_index(given, struct option_value, i).spec->name;
        if (g_strv_contains(of_runs, name) ||
            (!options->prompts && g_strv_contains(of_prompts, name)))
            return bad_input(error,
                             "--%s has no effect here: each line gets its scores or its error. "
                             "Leave it out",
                             name);
    }
    g_autoptr(GPtrArray) plans = g_ptr_array_new();
    g_ptr_array_add(plans, planned);
    return check_effects(given, FROM_RUNS | (options->prompts ? WRITING_BATCH : 0), plans, error);
}

static bool print_prompts(const plan *self, GError **error) {
    g_autoptr(GArray) chosen = items_index(self->set, 0, error)
                                   ? plan_select(self, self->request->selection, error)
                                   : NULL;
    g_autoptr(prompts) asked = chosen ? prompts_new(self->task, self->set, error) : NULL;
    if (!asked)
        return false;
    struct server_options servers = self->request->servers;
    servers.model.base_url = THE_CALLER;
    servers.model.model = "";
    g_autoptr(model) caller =
        model_new(&(struct model_job){self->task, self->set, chosen, asked, &servers}, error);
    return caller && model_print_prompts(caller, error);
}

static bool run_grade(void *context, const GPtrArray *words, GError **error) {
    struct grade_options *options = context;
    struct scoring_options *scoring = &options->scoring;
    if (words->len != 1)
        return bad_input(error, "grade takes one task; `assay list tasks` shows the built-in ones");
    if (g_str_has_prefix(words->pdata[0], LM_EVAL_PREFIX))
        return bad_input(error, "%s cannot be graded an output at a time; use `assay run`",
                         (const char *)words->pdata[0]);
    scoring->request.quiet = scoring->task.quiet = options->output.quiet;
    scoring->request.writes_batch = options->prompts;
    /* These have no option here, and a number that is absent is NaN. */
    scoring->task.generation =
        (struct generation){.reasoning_tokens = NAN, .temperature = NAN, .top_p = NAN, .seed = NAN};
    task *loaded = task_load(words->pdata[0], &scoring->task, error);
    g_autoptr(plan) planned = loaded ? plan_new(loaded, &scoring->request, error) : NULL;
    if (!planned || !check_options(options, planned, error))
        return false;
    /* One output has no pass@10, so a task's own such metrics are passed over. */
    planned->scheme->by_default = !scoring->task.metrics;
    return options->prompts ? print_prompts(planned, error) : grade_input(planned, error);
}

const struct command grade_command = {
    .name = "grade",
    .summary = "score outputs one by one as they come, as a reward function does",
    .usage = "grade TASK < LINES\ngrade TASK --prompts",
    .description =
        "Reads {\"id\": ..., \"output\": ...} lines and answers each, in order, with that "
        "sample's\n"
        "`scores` or else an `error`, for as long as its input stays open. Scorers and sandboxes\n"
        "stay warm, lines that arrive together are graded in parallel, and nothing is stored.",
    .examples = "assay grade humaneval < samples.jsonl\n"
                "assay grade math-500 --data train.jsonl --prompts --api chat",
    .groups = groups,
    .options_size = sizeof(struct grade_options),
    .run = run_grade,
};
