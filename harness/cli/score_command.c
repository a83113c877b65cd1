#include "base/terminal.h"
#include "cli/effects.h"
#include "cli/gates.h"
#include "cli/scoring_options.h"
#include "cli/shared_options.h"
#include "cli/system_names.h"
#include "data/fingerprint.h"
#include "run/importers/importers.h"
#include "run/saved.h"
#include "views/compare/compare.h"
#include "views/summary_print.h"

#define TASK_NAME "score"

struct score_options {
    GPtrArray *predictions, *references;
    const char *filter;
    struct scoring_options scoring;
    struct gate_options gates;
    struct output_options output;
};

#define OPTION(member) offsetof(struct score_options, member)
static const struct option_spec file_option_specs[] = {
    {"predictions", 'p', OPTION_LIST, OPTION(predictions), "[NAME=]FILE",
     "a system's outputs; each further one is compared with the first"},
    {"references", 'r', OPTION_LIST, OPTION(references), "FILE",
     "the right answers; each further file holds another reference for every item"},
    {"input-format", 0, OPTION_TEXT, OPTION(scoring.request.format), "NAME",
     "json, csv, trec or lines, where the format is detected wrongly"},
    {"filter", 0, OPTION_TEXT, OPTION(filter), "NAME",
     "the filter chain of an lm-evaluation-harness log (default: each in turn)"},
    {0},
};

static const struct option_group groups[] = {
    {"Files", file_option_specs, 0},
    {"Scoring", scoring_option_specs, OPTION(scoring)},
    {"Fields: JSON keys or columns (usual names in brackets)", field_option_specs,
     OPTION(scoring.task.fields)},
    {"Gates", gate_option_specs, OPTION(gates)},
    {"Output", output_option_specs, OPTION(output)},
    {0},
};

/* What the command has scored so far. */
struct systems {
    struct score_options *options;
    GPtrArray *plans; /* the one plan */
    bool compares;
    GPtrArray *results;  /* of scored */
    GHashTable *bases;   /* the first result for each filter chain */
    json_t *comparisons; /* each later one against it */
};

/* Files that hold their own references are paired by id or position, so those must agree. */
static bool check_same_items(const scored *base, const scored *other, GError **error) {
    const GPtrArray *ids = other->statistics->ids;
    g_autoptr(GHashTable) references = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < base->references->len; i++)
        g_hash_table_insert(references, base->statistics->ids->pdata[i],
                            &g_array_index(base->references, fingerprint, i));
    for (guint i = 0; i < ids->len; i++) {
        const fingerprint *first = g_hash_table_lookup(references, ids->pdata[i]);
        if (first && *first != g_array_index(other->references, fingerprint, i))
            return bad_input(error,
                             "item %s has one reference in %s and another in %s, so the two cannot "
                             "be paired; give the references once with -r, or ids to every row",
                             (char *)ids->pdata[i], base->summary->model, other->summary->model);
    }
    return true;
}

/* Scores a system, or one filter chain of it, and compares that with the first system's. */
static bool score_chain(struct systems *all, saved *file, const char *name, const char *filter,
                        GError **error) {
    scored *result = saved_score(file, name, filter, all->compares, error);
    if (!result)
        return false;
    g_ptr_array_add(all->results, result);
    const scored *base = g_hash_table_lookup(all->bases, filter ? filter : "");
    if (!base)
        g_hash_table_insert(all->bases, g_strdup(filter ? filter : ""), result);
    if (!base || base->gap || result->gap)
        return true;
    if (!all->options->references->len && !check_same_items(base, result, error))
        return false;
    json_t *comparison =
        compare_statistics(TASK_NAME, (struct contender){base->summary->model, base->statistics},
                           (struct contender){name, result->statistics}, error);
    return json_array_append_new(all->comparisons, comparison) == 0;
}

static bool score_system(struct systems *all, const char *name, const char *path, GError **error) {
    struct score_options *options = all->options;
    g_autoptr(saved) file = saved_open(all->plans->pdata[0], path, error);
    if (!file)
        return false;
    /* The metrics may not be known until the first file is open. */
    g_autoptr(GArray) given = options_given(groups, options);
    g_autoptr(json_t) planned = planned_metrics(all->plans);
    if (all->results->len == 0 && (!check_effects(given, FROM_FILES, all->plans, error) ||
                                   !gates_validate(&options->gates, planned, error)))
        return false;

    g_auto(GStrv) filters = lm_eval_filters(file->outputs, error);
    if (!filters)
        return false;
    if (options->filter && !*filters)
        return bad_input(error, "--filter has no effect here: %s has no filter chains", path);
    if (options->filter && !g_strv_contains((const char *const *)filters, options->filter))
        return fail_unknown(error, "filter chain", options->filter, (const char *const *)filters);
    if (options->filter || g_strv_length(filters) < 2)
        return score_chain(all, file, name, options->filter, error);
    for (char **filter = filters; *filter; filter++) {
        g_autofree char *chain_name = g_strdup_printf("%s,%s", name, *filter);
        if (!score_chain(all, file, chain_name, *filter, error))
            return false;
    }
    return true;
}

static bool print_and_gate(const struct systems *all, GError **error) {
    bool json = all->options->output.json;
    g_autoptr(GPtrArray) summaries = g_ptr_array_new();
    const scored *incomplete = NULL;
    for (size_t i = 0; i < all->results->len; i++) {
        const scored *result = all->results->pdata[i];
        say("%s", i && !json ? "\n" : "");
        summary_print(result->summary, json);
        g_ptr_array_add(summaries, result->summary);
        if (result->gap && !incomplete)
            incomplete = result;
    }
    for (size_t i = 0; i < json_array_size(all->comparisons); i++) {
        say("%s", json ? "" : "\n");
        comparison_print(json_array_get(all->comparisons, i), json);
    }
    if (incomplete)
        return fail(error, STATUS_INCOMPLETE, "%s is %s", incomplete->summary->model,
                    incomplete->gap);
    return gates_check(&all->options->gates, summaries, error);
}

static bool check_paths(const struct score_options *options, const GPtrArray *paths,
                        GError **error) {
    size_t from_stdin = 0;
    for (size_t i = 0; i < paths->len + options->references->len; i++) {
        bool is_reference = i >= paths->len;
        const char *path =
            is_reference ? options->references->pdata[i - paths->len] : paths->pdata[i];
        bool is_stdin = g_str_equal(path, "-");
        bool is_stream = is_stdin || (g_file_test(path, G_FILE_TEST_EXISTS) &&
                                      !g_file_test(path, G_FILE_TEST_IS_REGULAR));
        from_stdin += is_stdin;
        if (i > paths->len && paths->len > 1 && is_stream)
            return bad_input(
                error, "references are read once for each system, so '%s' must be a file", path);
        if (!check_spares_input("--per-item", options->scoring.per_item, path, error))
            return false;
    }
    return from_stdin <= 1 || bad_input(error, "only one file can be standard input ('-')");
}

static bool run_score_command(void *context, const GPtrArray *words, GError **error) {
    struct score_options *options = context;
    struct request *request = &options->scoring.request;
    const GPtrArray *arguments = words->len ? words : options->predictions;
    if (words->len && options->predictions->len)
        return bad_input(error, "give outputs as FILE or with -p, not both");
    if (!arguments->len)
        return bad_input(error, "name a file that holds predictions and references, or give them "
                                "with -p FILE -r FILE; see `assay score --help`");
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_autoptr(GPtrArray) names = system_names(arguments, paths, error);
    if (!names || !check_paths(options, paths, error))
        return false;

    request->references = options->references->len ? options->references : NULL;
    request->quiet = options->scoring.task.quiet = options->output.quiet;
    task *from_options = task_from_options(TASK_NAME, &options->scoring.task, error);
    if (!from_options)
        return false;
    g_autoptr(plan) planned = plan_new(from_options, request, error);
    if (!planned)
        return false;
    g_autoptr(new_file) per_item = NULL;
    if (options->scoring.per_item && !(per_item = new_file_open(options->scoring.per_item, error)))
        return false;
    request->per_item = per_item;

    g_autoptr(GPtrArray) plans = g_ptr_array_new();
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func((GDestroyNotify)scored_free);
    g_autoptr(GHashTable) bases = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(json_t) comparisons = json_array();
    struct systems all = {options, plans, paths->len > 1, results, bases, comparisons};
    g_ptr_array_add(plans, planned);
    for (size_t i = 0; i < paths->len; i++)
        if (!score_system(&all, names->pdata[i], paths->pdata[i], error))
            return false;
    return (!per_item || new_file_commit(per_item, error)) && print_and_gate(&all, error);
}

const struct command score_command = {
    .name = "score",
    .summary = "score outputs that are already in files",
    .usage = "score FILE [-m LIST]\nscore -p FILE... -r FILE... [-m LIST]",
    .description =
        "Scores one file that holds predictions and references, or files of each, which are\n"
        "joined by an id or another field that they share, or else by position. It reads JSON,\n"
        "JSON Lines, CSV, TSV, Parquet, Arrow, one text a line, rankings and other tools' logs,\n"
        "gzipped or not; '-' is standard input. Without -m, the metrics are those that suit the\n"
        "fields. Nothing is stored.",
    .examples = "assay score summaries.jsonl -m rouge1,rougeLsum --stem\n"
                "assay score -p old.txt new.txt -r reference.txt -m bleu,chrf\n"
                "assay score labels.csv -m accuracy,f1_macro --group-field language\n"
                "assay score -p run.trec -r qrels.txt -m ndcg@10,map\n"
                "generate | assay score -p - -r reference.txt --min rougeL=0.3 --json",
    .groups = groups,
    .options_size = sizeof(struct score_options),
    .run = run_score_command,
};
