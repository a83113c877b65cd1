#include "cli/gates.h"
#include "cli/shared_options.h"
#include "store/results_folder.h"
#include "views/compare/compare.h"

struct compare_options {
    const char *metrics;
    struct results_options results;
    struct output_options output;
    struct regression_options regression;
    struct gate_options gates;
};

static const struct option_spec compare_option_specs[] = {
    {"metrics", 'm', OPTION_TEXT, offsetof(struct compare_options, metrics), "LIST",
     "the metrics to compare (default: all that both runs have)"},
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

static bool run_compare(void *context, const GPtrArray *words, GError **error) {
    const struct compare_options *options = context;
    if (words->len != 2)
        return bad_input(error, "compare takes two runs, BASE and NEW: each a run folder or "
                                "TASK/NAME");
    const char *results = results_folder(&options->results);
    g_autoptr(summary) base = open_run(results, words->pdata[0], error);
    g_autoptr(summary) candidate = base ? open_run(results, words->pdata[1], error) : NULL;
    if (!candidate)
        return false;
    if ((options->regression.fail_on_regression || options->regression.max_drop->len > 0) &&
        is_same_run(base, candidate))
        return bad_input(error,
                         "BASE (%s) and NEW (%s) are the same run, so a gate on their difference "
                         "could never fail; make the new run first, or give its folder",
                         base->run_dir, candidate->run_dir);
    g_autoptr(GArray) given = options_given(groups, context);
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
    if (!regression_validate(&options->regression, comparison, error) ||
        !gates_validate_scored(&options->gates, gated, error))
        return false;
    comparison_print(comparison, options->output.json);
    return regression_check(&options->regression, comparison, options->metrics != NULL, error) &&
           gates_check(&options->gates, gated, error);
}

const struct command compare_command = {
    .name = "compare",
    .summary = "test whether one run is really better than another",
    .usage = "compare BASE NEW",
    .description =
        "Pairs two runs item by item. For each metric it gives NEW minus BASE, a 95% interval, a\n"
        "p-value and a verdict, and lists the items that gained and lost most. A run is a run\n"
        "folder, or TASK/NAME for that name's latest run, which must be complete. --min and --max\n"
        "apply to NEW.",
    .examples = "assay compare humaneval/old humaneval/new\n"
                "assay compare baseline/ gsm8k/new --fail-on-regression\n"
                "assay compare smoke/old smoke/new --max-drop exact_match=0.05",
    .groups = groups,
    .options_size = sizeof(struct compare_options),
    .run = run_compare,
};
