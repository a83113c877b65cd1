#include "cli/gates.h"
#include "cli/shared_options.h"
#include "store/results_folder.h"
#include "views/compare/compare_names.h"

struct compare_options {
    const char *metrics, *format;
    GPtrArray *tasks;
    struct results_options results;
    struct output_options output;
    struct regression_options regression;
    struct gate_options gates;
};

static const struct option_spec compare_option_specs[] = {
    {"metrics", 'm', OPTION_TEXT, offsetof(struct compare_options, metrics), "LIST",
     "the metrics to compare (default: all that two runs have, or each task's first for two "
     "names)"},
    {"task", 0, OPTION_EACH, offsetof(struct compare_options, tasks), "TASK",
     "compare two names on this task, which both must have; may be repeated (default: all)"},
    {"format", 0, OPTION_TEXT, offsetof(struct compare_options, format), "NAME",
     "table (the default), json, or markdown for a pull request"},
    {0},
};

static const struct option_group groups[] = {
    {"Options", compare_option_specs, 0},
    {"Results", results_option_specs, offsetof(struct compare_options, results)},
    {"Output", output_option_specs, offsetof(struct compare_options, output)},
    {"Gates on the difference", regression_option_specs,
     offsetof(struct compare_options, regression)},
    {"Gates on NEW", gate_option_specs, offsetof(struct compare_options, gates)},
    {0},
};

static summary *open_run(const char *results, const char *name, GError **error) {
    g_autofree char *folder = run_resolve(results, name, LATEST_IF_COMPLETE, error);
    return folder ? summary_read(folder, error) : NULL;
}

static bool gates_difference(const struct compare_options *options) {
    return options->regression.fail_on_regression || options->regression.max_drop->len > 0;
}

static bool compare_two_runs(struct compare_options *options, const GPtrArray *words,
                             const char *format, GError **error) {
    if (options->tasks->len > 0)
        return bad_input(error, "--task has no effect here: it goes with two names, and these are "
                                "two runs. Leave it out");
    const char *results = results_folder(&options->results);
    g_autoptr(summary) base = open_run(results, words->pdata[0], error);
    g_autoptr(summary) candidate = base ? open_run(results, words->pdata[1], error) : NULL;
    if (!candidate)
        return false;
    if (gates_difference(options) && is_same_run(base, candidate))
        return bad_input(error,
                         "BASE (%s) and NEW (%s) are the same run, so a gate on their difference "
                         "could never fail; make the new run first, or give its folder",
                         base->run_dir, candidate->run_dir);
    g_autoptr(GArray) given = options_given(groups, options);
    g_autoptr(GPtrArray) arguments = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < given->len; i++)
        option_append_arguments(arguments, g_array_index(given, struct option_value, i));
    const struct compare_request request = {options->metrics, results, arguments};
    g_autoptr(json_t) comparison = compare_runs(&request, base, candidate, error);
    if (!comparison)
        return false;

    const char *first = json_object_iter_key(json_object_iter(json_at(comparison, "metrics")));
    const char *ranking = summary_score_at(base, 0)->name;
    if (options->regression.fail_on_regression && !options->metrics && !g_str_equal(first, ranking))
        return bad_input(
            error,
            "--fail-on-regression watches the first metric of BASE, %s, and %s was not "
            "scored with it; choose the metrics to watch with -m",
            ranking, candidate->run_dir);
    g_autoptr(GPtrArray) gated = g_ptr_array_new();
    g_ptr_array_add(gated, candidate);
    g_autoptr(json_t) alone = json_pack("[O]", comparison);
    if (!regression_validate(&options->regression, alone, error) ||
        !gates_validate_scored(&options->gates, gated, error))
        return false;
    comparison_print_as(comparison, format);
    return regression_check(&options->regression, alone, options->metrics != NULL, error) &&
           gates_check(&options->gates, gated, error);
}

static bool compare_two_names(const struct compare_options *options, const GArray *catalog,
                              const GPtrArray *words, const char *format, GError **error) {
    const struct catalog_entry *base = catalog_require(catalog, words->pdata[0], error);
    const struct catalog_entry *candidate =
        base ? catalog_require(catalog, words->pdata[1], error) : NULL;
    if (!candidate)
        return false;
    if (g_str_equal(base->model, candidate->model))
        return bad_input(error, "BASE and NEW both mean %s; give two names, or two run folders",
                         base->model);
    const struct names_request request = {catalog,          base->model,
                                          candidate->model, options->metrics,
                                          options->tasks,   g_str_equal(format, "markdown")};
    g_autoptr(GPtrArray) gated = g_ptr_array_new_with_free_func((GDestroyNotify)summary_free);
    g_autoptr(json_t) outcome = compare_names(&request, gated, error);
    if (!outcome)
        return false;
    comparison_print_as(outcome, format);
    /* No gate may pass for want of a task that it was meant to watch. */
    const bool needs_all = gates_difference(options) || options->tasks->len > 0 ||
                           options->gates.min->len + options->gates.max->len > 0;
    const json_t *tasks = json_at(outcome, "tasks");
    return (!needs_all || require_all_compared(outcome, error)) &&
           regression_validate(&options->regression, tasks, error) &&
           gates_validate_scored(&options->gates, gated, error) &&
           regression_check(&options->regression, tasks, true, error) &&
           gates_check(&options->gates, gated, error);
}

static bool run_compare(void *context, const GPtrArray *words, GError **error) {
    struct compare_options *options = context;
    if (words->len != 2)
        return bad_input(error, "compare takes two runs, BASE and NEW: each a run folder or "
                                "TASK/NAME; or two names, for all their tasks");
    const char *format =
        output_format(&options->output, options->format, comparison_formats, error);
    if (!format)
        return false;
    if (is_run_folder(words->pdata[0]) && is_run_folder(words->pdata[1]))
        return compare_two_runs(options, words, format, error);
    /* A name may hold a slash, so only the stored runs tell what a word means. */
    g_autoptr(GArray) catalog = catalog_read(results_folder(&options->results));
    size_t runs = 0, names = 0;
    for (size_t i = 0; i < words->len; i++) {
        const char *word = words->pdata[i];
        const bool is_run = is_run_folder(word) || catalog_find(catalog, word, true);
        runs += is_run;
        names += !is_run && catalog_find(catalog, word, false);
    }
    if (runs && names)
        return bad_input(error,
                         "one of BASE and NEW is a name and the other a run; give two names, "
                         "or TASK/NAME in place of the name");
    return names ? compare_two_names(options, catalog, words, format, error)
                 : compare_two_runs(options, words, format, error);
}

const struct command compare_command = {
    .name = "compare",
    .summary = "test whether one run or model is really better than another",
    .usage = "compare BASE NEW\ncompare NAME NAME",
    .description =
        "Pairs two runs item by item. For each metric it gives NEW minus BASE, a 95% interval, a\n"
        "p-value and a verdict, and lists the items that gained and lost most. A run is a run\n"
        "folder, or TASK/NAME for that name's latest run, which must be complete. --min and --max\n"
        "apply to NEW. Two names are compared on every task that both have and on each group, "
        "with\n"
        "a correction for the number of tests. NAME@STEP is a checkpoint.",
    .examples = "assay compare humaneval/old humaneval/new\n"
                "assay compare old new --format markdown --fail-on-regression\n"
                "assay compare baseline/ gsm8k/new --fail-on-regression\n"
                "assay compare smoke/old smoke/new --max-drop exact_match=0.05",
    .groups = groups,
    .options_size = sizeof(struct compare_options),
    .run = run_compare,
};
