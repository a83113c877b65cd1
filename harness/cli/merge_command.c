#include "views/merge/merge.h"
#include "base/terminal.h"
#include "cli/gates.h"
#include "cli/shared_options.h"
#include "views/summary_print.h"
#include "views/board/leaderboard.h"
#include "views/merge/shards.h"
#include "store/summary.h"

struct merge_options {
    struct results_options results;
    struct output_options output;
    struct gate_options gates;
};

static const struct option_group groups[] = {
    {"Results", results_option_specs, offsetof(struct merge_options, results)},
    {"Output", output_option_specs, offsetof(struct merge_options, output)},
    {"Gates", gate_option_specs, offsetof(struct merge_options, gates)},
    {0},
};

struct merge {
    const char *results;
    const struct output_options *output;
    json_t *held;   /* the summaries of the runs in the results folder */
    json_t *wholes; /* the sources that are not shards */
    json_t *sets;   /* the rest, as in results/merge/shards.h */
    json_t *made;   /* the summaries printed */
    GError *error;  /* the last; one run's trouble does not stop the others */
};

static void note_error(struct merge *merge, GError *cause) {
    if (merge->error && !g_str_equal(merge->error->message, cause->message))
        warn("%s", merge->error->message);
    g_clear_error(&merge->error);
    merge->error = cause;
}

static void add_run(struct merge *merge, const char *folder) {
    GError *cause = NULL;
    g_autoptr(json_t) summary = stored_summary(folder, &cause);
    if (!summary)
        note_error(merge, cause);
    else if (json_at(summary, "shard"))
        shard_sets_add(merge->sets, summary);
    else
        json_array_append(merge->wholes, summary);
}

/* A killed run leaves a folder with no scores. If it was a shard, it is named as missing. */
static bool add_source(struct merge *merge, const char *folder, GError **error) {
    g_autoptr(GPtrArray) runs = run_folders_within(folder, error);
    if (!runs)
        return false;
    if (is_run_folder(folder))
        g_ptr_array_add(runs, g_strdup(folder));
    if (runs->len == 0)
        return bad_input(error, "%s is neither a run folder nor a results folder", folder);
    for (size_t i = 0; i < runs->len; i++) {
        if (is_scored(runs->pdata[i]))
            add_run(merge, runs->pdata[i]);
        else if (!merge->output->quiet)
            warn("left out %s, which has no scores yet", (const char *)runs->pdata[i]);
    }
    return true;
}

static json_t *read_held(const char *results) {
    json_t *held = json_array();
    g_autoptr(GPtrArray) runs = run_folders_within(results, NULL);
    for (size_t i = 0; runs && i < runs->len; i++)
        json_array_append_new(held, stored_summary(runs->pdata[i], NULL));
    return held;
}

static json_t *find_held(const struct merge *merge, const json_t *like, const char *key,
                         const json_t *value) {
    size_t i;
    json_t *run;
    json_array_foreach (merge->held, i, run)
        if (json_equal(json_at(run, key), value) &&
            json_equal(json_at(run, "task"), json_at(like, "task")) &&
            json_equal(json_at(run, "model"), json_at(like, "model")))
            return run;
    return NULL;
}

/* Takes the new run's summary, or else the cause of its failure. */
static void finish_run(struct merge *merge, json_t *summary, GError *cause) {
    if (!summary) {
        note_error(merge, cause);
        return;
    }
    if (json_array_size(merge->made) > 0 && !merge->output->json)
        say("\n");
    summary_print(summary, merge->output->json);
    json_array_append(merge->made, summary);
    json_array_append_new(merge->held, summary);
}

static void copy_whole(struct merge *merge, const json_t *summary) {
    if (find_held(merge, summary, "finished", json_at(summary, "finished")))
        return;
    GError *cause = NULL;
    json_t *copy = merge_copy(merge->results, summary, &cause);
    finish_run(merge, copy, cause);
}

/* Merging the same shards again gives the run that they made before. */
static void join_set(struct merge *merge, const json_t *set) {
    GError *cause = NULL;
    g_autoptr(json_t) shards = shard_set_order(merge->sets, set, &cause);
    json_t *summary = NULL;
    if (shards) {
        g_autoptr(json_t) sources = merge_sources(shards);
        summary = json_incref(find_held(merge, json_array_get(set, 0), "merged", sources));
        summary = summary ? summary : merge_shards(merge->results, shards, &cause);
    }
    if (cause)
        g_prefix_error(&cause, "%s/%s: ", json_text_at(set, "0.task"),
                       json_text_at(set, "0.model"));
    finish_run(merge, summary, cause);
}

static bool merge_all(struct merge *merge, const GPtrArray *folders, GError **error) {
    for (size_t i = 0; i < folders->len; i++)
        if (!add_source(merge, folders->pdata[i], error))
            return false;
    size_t i;
    json_t *element;
    json_array_foreach (merge->wholes, i, element)
        copy_whole(merge, element);
    g_autoptr(json_t) merged = json_array();
    json_array_foreach (merge->held, i, element)
        json_array_extend(merged, json_at(element, "merged"));
    json_array_foreach (merge->sets, i, element)
        shard_set_drop_merged(element, merged);
    json_array_foreach (merge->sets, i, element)
        if (!shard_set_is_stale(merge->sets, element))
            join_set(merge, element);
    if (json_array_size(merge->made) > 0 || merge->error)
        return true;
    if (json_array_size(merge->wholes) == 0)
        return fail(error, STATUS_INCOMPLETE, "there is nothing to merge: no run has scores yet");
    warn("there is nothing to merge: %s holds these runs already", merge->results);
    return true;
}

static bool check_gates(const struct gate_options *gates, const json_t *summaries, GError **error) {
    g_autoptr(json_t) planned = json_object();
    for (size_t i = 0; i < json_array_size(summaries); i++)
        json_object_update_new(planned, gates_planned(json_array_get(summaries, i)));
    return gates_validate(gates, planned, error) && gates_check(gates, summaries, error);
}

static bool run_merge(void *context, const GPtrArray *words, GError **error) {
    const struct merge_options *options = context;
    if (words->len == 0)
        return bad_input(error, "name the run folders or results folders to merge");
    const char *results = results_folder(&options->results);
    g_autoptr(json_t) held = read_held(results);
    g_autoptr(json_t) wholes = json_array();
    g_autoptr(json_t) sets = json_array();
    g_autoptr(json_t) made = json_array();
    struct merge merge = {results, &options->output, held, wholes, sets, made};
    GError *cause = NULL;
    if (merge_all(&merge, words, &cause) && json_array_size(made) > 0)
        json_decref(leaderboard_update(results, &cause));
    if (cause)
        note_error(&merge, cause);
    if (merge.error)
        g_propagate_error(error, merge.error);
    return !merge.error && check_gates(&options->gates, made, error);
}

const struct command merge_command = {
    .name = "merge",
    .summary = "join shards into whole runs, and gather runs made elsewhere",
    .usage = "merge DIR...",
    .description =
        "Each DIR is a run folder or a results folder. The shards of a run become one run in the\n"
        "results folder, with the scores that it would have had unsharded; whole runs are copied\n"
        "there. A missing, repeated or unlike shard is named. The sources are left as they are.",
    .examples = "assay merge results\nassay merge node1/results node2/results -o results",
    .groups = groups,
    .options_size = sizeof(struct merge_options),
    .run = run_merge,
};
