#include "base/terminal.h"
#include "run/default_metrics.h"
#include "cli/gates.h"
#include "cli/shared_options.h"
#include "views/summary_print.h"
#include "data/import.h"
#include "data/join/join.h"
#include "run/importers/importers.h"
#include "views/compare/compare.h"

#define TASK_NAME "score"

struct score_options {
    GPtrArray *predictions, *references;
    const char *format, *filter;
    struct scoring_options scoring;
    struct field_names names;
    struct gate_options gates;
    struct output_options output;
};

#define OPTION(member) offsetof(struct score_options, member)
static const struct option_spec file_option_specs[] = {
    {"predictions", 'p', OPTION_LIST, OPTION(predictions), "[NAME=]FILE",
     "a system's outputs; each further one is compared with the first"},
    {"references", 'r', OPTION_LIST, OPTION(references), "FILE",
     "the right answers; each further file holds another reference for every item"},
    {"input-format", 0, OPTION_TEXT, OPTION(format), "NAME",
     "json, csv, trec or lines, for files whose name and content mislead"},
    {"filter", 0, OPTION_TEXT, OPTION(filter), "NAME",
     "the filter chain of an lm-evaluation-harness log (default: each in turn)"},
    {0},
};

static const struct option_group groups[] = {
    {"Files", file_option_specs, 0},
    {"Scoring", scoring_option_specs, OPTION(scoring)},
    {"Fields", field_option_specs, OPTION(names)},
    {"Gates", gate_option_specs, OPTION(gates)},
    {"Output", output_option_specs, OPTION(output)},
    {0},
};

/* One system's file, or one filter chain of it. */
struct entry {
    const char *name, *path, *filter;
};

struct scoring_run {
    const struct score_options *options;
    char **metrics; /* without -m, chosen when the first file is open */
    bool planned;
    bool compares;
    new_file *per_item;
    GPtrArray *results;  /* of scores */
    GHashTable *bases;   /* the first result for each filter chain */
    json_t *comparisons; /* each later one against it */
};

static field_set wanted_fields(const struct scoring_run *run) {
    if (!run->metrics)
        return ALL_FIELDS;
    bool grouped = run->options->names.paths[TM_GROUP] != NULL;
    return metric_names_fields(run->metrics) | (grouped ? TM_ROLE(TM_GROUP) : 0);
}

static join *open_files(const struct scoring_run *run, const struct entry *entry, GError **error) {
    const struct score_options *options = run->options;
    struct join_request request = {
        .outputs = entry->path,
        .references = options->references,
        .names = options->names,
        .wanted = wanted_fields(run),
        .format = options->format,
        .filter = entry->filter,
        .limit = options->scoring.limit,
        .jobs = options->scoring.jobs,
    };
    return join_open(&request, error);
}

/* Settles the metrics, and refuses a gate that they would never meet. */
static bool plan(struct scoring_run *run, const join *files, GError **error) {
    if (!run->metrics)
        run->metrics = g_strsplit(default_metrics(files), ",", -1);
    run->planned = true;
    g_autoptr(json_t) planned = json_pack("{s[]}", TASK_NAME);
    for (char **name = run->metrics; *name; name++)
        json_array_append_new(json_object_get(planned, TASK_NAME), json_string(*name));
    return gates_validate(&run->options->gates, planned, error);
}

/* The evaluator knows which field a metric lacks, and the files know what they hold instead. */
static bool check_job(const struct scoring_job *job, const join *files, GError **error) {
    int lacking = FIELD_COUNT;
    if (scoring_check(job, join_fields(files), &lacking, error))
        return true;
    if (lacking == FIELD_COUNT)
        return false;
    g_clear_error(error);
    return join_fail_lacking(files, lacking, error);
}

static scores *score_files(const struct scoring_run *run, const struct entry *entry, join *files,
                           bool indexed, GError **error) {
    files->files[0]->matches_exactly =
        !run->options->scoring.extract && !files->leader &&
        !run->options->names.paths[TM_REFERENCE] &&
        g_strv_contains((const char *const *)run->metrics, "exact_match");
    struct scoring_job job = {
        .task_name = TASK_NAME,
        .model_name = entry->name,
        .metrics = run->metrics,
        .options = &run->options->scoring,
        .per_item = run->per_item,
        .keep_stats = run->compares,
        .quiet = run->options->output.quiet,
    };
    if (!join_choose(files, wanted_fields(run), metric_names_over_samples(run->metrics) > 0,
                     error) ||
        !check_job(&job, files, error))
        return NULL;
    struct row_source *source = join_source(files, indexed, error);
    if (!source)
        return NULL;
    scores *result = score_rows(&job, source, error);
    source->free(source);
    return result;
}

static scores *score_in_any_order(const struct scoring_run *run, const struct entry *entry,
                                  join *files, GError **error) {
    size_t written = run->per_item ? new_file_size(run->per_item) : 0;
    scores *result = score_files(run, entry, files, false, error);
    if (result || !files->unaligned)
        return result;
    g_clear_error(error);
    if (run->per_item && !new_file_truncate(run->per_item, written, error))
        return NULL;
    g_autoptr(join) again = open_files(run, entry, error);
    return again ? score_files(run, entry, again, true, error) : NULL;
}

static bool score_entry(struct scoring_run *run, const struct entry *entry, join *files,
                        GError **error) {
    scores *result = score_in_any_order(run, entry, files, error);
    if (!result)
        return false;
    g_ptr_array_add(run->results, result);
    const char *filter = entry->filter ? entry->filter : "";
    const scores *base = g_hash_table_lookup(run->bases, filter);
    if (!base)
        g_hash_table_insert(run->bases, g_strdup(filter), result);
    if (!base || base->gap || result->gap)
        return true;
    json_t *comparison = compare_scores(base, result, error);
    return comparison && json_array_append_new(run->comparisons, comparison) == 0;
}

static bool score_each_filter(struct scoring_run *run, const struct entry *system, char **filters,
                              GError **error) {
    for (; *filters; filters++) {
        g_autofree char *name = g_strdup_printf("%s,%s", system->name, *filters);
        struct entry entry = {name, system->path, *filters};
        g_autoptr(join) files = open_files(run, &entry, error);
        if (!files || !score_entry(run, &entry, files, error))
            return false;
    }
    return true;
}

static bool score_system(struct scoring_run *run, const struct entry *entry, GError **error) {
    g_autoptr(join) files = open_files(run, entry, error);
    if (!files || (!run->planned && !plan(run, files, error)))
        return false;
    if (files->files[0]->tool != &lm_eval_tool || !files->may_retry)
        return score_entry(run, entry, files, error);
    g_auto(GStrv) filters = lm_eval_filters(&files->files[0]->reader->request, error);
    if (!filters)
        return false;
    if (entry->filter && !g_strv_contains((const char *const *)filters, entry->filter))
        return fail_unknown(error, "filter chain", entry->filter, (const char *const *)filters);
    return entry->filter || g_strv_length(filters) < 2
               ? score_entry(run, entry, files, error)
               : score_each_filter(run, entry, filters, error);
}

static bool report(const struct scoring_run *run, GError **error) {
    bool json = run->options->output.json;
    g_autoptr(json_t) summaries = json_array();
    const scores *incomplete = NULL;
    for (size_t i = 0; i < run->results->len; i++) {
        const scores *result = run->results->pdata[i];
        say("%s", i && !json ? "\n" : "");
        summary_print(result->summary, json);
        json_array_append(summaries, result->summary);
        incomplete = !incomplete && result->gap ? result : incomplete;
    }
    for (size_t i = 0; i < json_array_size(run->comparisons); i++) {
        say("%s", json ? "" : "\n");
        comparison_print(json_array_get(run->comparisons, i), json);
    }
    if (incomplete)
        return fail(error, STATUS_INCOMPLETE, "%s is %s",
                    json_text_at(incomplete->summary, "model"), incomplete->gap);
    return gates_check(&run->options->gates, summaries, error);
}

static bool check_paths(const struct score_options *options, const GPtrArray *paths,
                        GError **error) {
    const char *per_item = options->scoring.per_item;
    size_t from_stdin = 0;
    for (size_t i = 0; i < paths->len + options->references->len; i++) {
        bool reference = i >= paths->len;
        const char *path = reference ? options->references->pdata[i - paths->len] : paths->pdata[i];
        bool piped = g_str_equal(path, "-");
        from_stdin += piped;
        if (reference && paths->len > 1 && !input_can_reopen(path) &&
            (piped || g_file_test(path, G_FILE_TEST_EXISTS)))
            return bad_input(
                error, "references are read once for each system, so '%s' must be a file", path);
        if (per_item && file_is_same(per_item, path))
            return bad_input(error, "--per-item would replace the input %s; name another file",
                             path);
    }
    return from_stdin <= 1 || bad_input(error, "only one file can be standard input ('-')");
}

static bool score_all(struct scoring_run *run, const GPtrArray *arguments, GError **error) {
    const struct score_options *options = run->options;
    const struct scoring_options *scoring = &options->scoring;
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_autoptr(GPtrArray) names = entry_names(arguments, paths, error);
    if (!names || !check_paths(options, paths, error) ||
        (scoring->metrics && !(run->metrics = metric_names_parse(scoring->metrics, error))) ||
        (scoring->per_item && !(run->per_item = new_file_open(scoring->per_item, error))))
        return false;
    for (size_t i = 0; i < paths->len; i++)
        if (!score_system(run, &(struct entry){names->pdata[i], paths->pdata[i], options->filter},
                          error))
            return false;
    return (!run->per_item || new_file_commit(run->per_item, error)) && report(run, error);
}

static bool run_score(void *context, const GPtrArray *words, GError **error) {
    const struct score_options *options = context;
    const GPtrArray *arguments = words->len ? words : options->predictions;
    if (words->len && options->predictions->len)
        return bad_input(error, "give outputs as FILE or with -p, not both");
    if (!arguments->len)
        return bad_input(error, "name a file that holds predictions and references, or give them "
                                "with -p FILE -r FILE; see `assay score --help`");
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func((GDestroyNotify)scores_free);
    g_autoptr(GHashTable) bases = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(json_t) comparisons = json_array();
    struct scoring_run run = {options, .compares = arguments->len > 1, .results = results,
                              .bases = bases, .comparisons = comparisons};
    bool done = score_all(&run, arguments, error);
    g_strfreev(run.metrics);
    g_clear_pointer(&run.per_item, new_file_free);
    return done;
}

const struct command score_command = {
    .name = "score",
    .summary = "score outputs that are already in files",
    .usage = "score FILE [-m LIST]\nscore -p FILE... -r FILE... [-m LIST]",
    .description =
        "Scores one file that holds predictions and references, or files of each, which are\n"
        "joined by id where both have one and otherwise by position. It reads JSON, JSON Lines,\n"
        "CSV, TSV, one text a line, TREC files and other tools' logs, gzipped or not; '-' is\n"
        "standard input. Without -m, the metrics are those that suit the fields. Nothing is "
        "stored.",
    .examples = "assay score summaries.jsonl -m rouge1,rougeLsum --stem\n"
                "assay score -p old.txt new.txt -r reference.txt -m bleu,chrf\n"
                "assay score labels.csv -m accuracy,f1_macro --group-field language\n"
                "assay score -p run.trec -r qrels.txt -m ndcg@10,map\n"
                "generate | assay score -p - -r reference.txt --min rougeL=0.3 --json",
    .groups = groups,
    .options_size = sizeof(struct score_options),
    .run = run_score,
};
