#include "views/compare/compare.h"
#include "cli/gates.h"
#include "cli/shared_options.h"
#include "views/compare/differences.h"
#include "store/run_folder.h"
#include "store/summary.h"

#include <stdint.h>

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

static json_t *open_run(const char *results, const char *name, GError **error) {
    g_autofree char *folder = run_resolve(results, name, error);
    g_autoptr(json_t) summary = folder ? stored_summary(folder, error) : NULL;
    if (summary && !json_is_true(json_at(summary, "complete"))) {
        fail(error, STATUS_INCOMPLETE,
             "%s is incomplete; run its command again, or choose --on-error wrong or skip", folder);
        return NULL;
    }
    return g_steal_pointer(&summary);
}

/* New: the metrics that both runs have, in the order of the first. */
static char **shared_metrics(const json_t *base, const json_t *candidate, GError **error) {
    g_autofree const char **names = json_keys(json_at(base, "metrics"));
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (size_t i = 0; names[i]; i++)
        if (summary_score(candidate, names[i]))
            g_strv_builder_add(builder, names[i]);
    g_auto(GStrv) shared = g_strv_builder_end(builder);
    if (shared[0])
        return g_steal_pointer(&shared);
    bad_input(error,
              "the runs share no metric: one ranks by %s and the other by %s; `assay run TASK "
              "--outputs RUN_FOLDER -m LIST` scores a run again",
              json_text_at(base, "metric"), json_text_at(candidate, "metric"));
    return NULL;
}

static bool check_comparable(const json_t *base, const json_t *candidate, char **metrics,
                             GError **error) {
    g_autoptr(json_t) differences = json_array();
    differences_add(differences, base, candidate, ASPECT_ITEMS | ASPECT_SHARD);
    for (char **metric = metrics; *metric; metric++) {
        if (!summary_require_metric(base, *metric, error) ||
            !summary_require_metric(candidate, *metric, error))
            return false;
        differences_add_metric(differences, base, candidate, *metric);
    }
    g_autofree char *text = differences_join(differences);
    return json_array_size(differences) == 0 ||
           bad_input(error,
                     "%s and %s cannot be compared: they differ in %s; `assay run TASK --outputs "
                     "RUN_FOLDER` scores a run again with other data or settings",
                     json_text_at(base, "run_dir"), json_text_at(candidate, "run_dir"), text);
}

/* Two runs of one name go by the names of their folders. */
static scores *read_side(const json_t *summary, const json_t *other, char **metrics,
                         GError **error) {
    scores *side = stored_scores(summary, (const char *const *)metrics, true, error);
    if (side && json_equal(json_at(summary, "model"), json_at(other, "model"))) {
        g_autofree char *name = g_path_get_basename(json_text_at(summary, "run_dir"));
        json_object_set_new(side->summary, "model", json_string(name));
    }
    return side;
}

static json_t *compare_runs(const json_t *base, const json_t *candidate, char **metrics,
                            GError **error) {
    if (!check_comparable(base, candidate, metrics, error))
        return NULL;
    g_autoptr(scores) before = read_side(base, candidate, metrics, error);
    g_autoptr(scores) after = before ? read_side(candidate, base, metrics, error) : NULL;
    json_t *comparison = after ? compare_scores(before, after, error) : NULL;
    if (comparison) {
        json_t *differences = json_array();
        differences_add(differences, base, candidate, ASPECT_METHOD);
        json_object_update_new(comparison, json_pack("{s:o, s:O, s:O}", "differences", differences,
                                                     "base_dir", json_at(base, "run_dir"),
                                                     "new_dir", json_at(candidate, "run_dir")));
    }
    return comparison;
}

static bool print_and_gate(const struct compare_options *options, const json_t *comparison,
                           const json_t *candidate, GError **error) {
    g_autoptr(json_t) planned = gates_planned(candidate);
    g_autoptr(json_t) summaries = json_pack("[O]", candidate);
    if (!regression_validate(&options->regression, comparison, error) ||
        !gates_validate(&options->gates, planned, error))
        return false;
    comparison_print(comparison, options->output.json);
    const size_t watched = options->metrics ? SIZE_MAX : 1;
    return regression_check(&options->regression, comparison, watched, error) &&
           gates_check(&options->gates, summaries, error);
}

static bool run_compare(void *context, const GPtrArray *words, GError **error) {
    const struct compare_options *options = context;
    if (words->len != 2)
        return bad_input(error, "compare takes two runs, BASE and NEW: each a run folder or "
                                "TASK/NAME");
    const char *results = results_folder(&options->results);
    g_autoptr(json_t) base = open_run(results, words->pdata[0], error);
    g_autoptr(json_t) candidate = base ? open_run(results, words->pdata[1], error) : NULL;
    if (!candidate)
        return false;
    g_auto(GStrv) metrics = options->metrics ? metric_names_parse(options->metrics, error)
                                             : shared_metrics(base, candidate, error);
    g_autoptr(json_t) comparison = metrics ? compare_runs(base, candidate, metrics, error) : NULL;
    return comparison && print_and_gate(options, comparison, candidate, error);
}

const struct command compare_command = {
    .name = "compare",
    .summary = "test whether one run is really better than another",
    .usage = "compare BASE NEW",
    .description =
        "Pairs two runs item by item. For each metric it gives NEW minus BASE, a 95% interval, a\n"
        "p-value and a verdict, and lists the items that gained and lost most. A run is a run\n"
        "folder, or TASK/NAME for that name's latest complete run. --min and --max apply to NEW.",
    .examples = "assay compare humaneval/old humaneval/new\n"
                "assay compare baseline/ gsm8k/new --fail-on-regression\n"
                "assay compare smoke/old smoke/new --max-drop exact_match=0.05",
    .groups = groups,
    .options_size = sizeof(struct compare_options),
    .run = run_compare,
};
