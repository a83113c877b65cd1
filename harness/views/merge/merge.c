#include "views/merge/merge.h"

#include "base/terminal.h"
#include "store/outdated.h"
#include "store/results_folder.h"
#include "store/whole_run.h"
#include "views/compare/differences.h"
#include "views/merge/shards.h"
#include "views/rescoring.h"

struct merge {
    const struct merge_request *request;
    GPtrArray *held; /* the summaries of the runs in the results folder, borrowed */
    GPtrArray *made;
    struct shard_sets shards;
    GError *error; /* the last */
};

/* Takes a run's new summary, or else the cause of its failure. */
static void note_result(struct merge *self, summary *made, GError *cause) {
    if (made) {
        g_ptr_array_add(self->made, made);
        return;
    }
    if (self->error && !g_str_equal(self->error->message, cause->message))
        warn("%s", self->error->message);
    g_clear_error(&self->error);
    self->error = cause;
}

/* Adds the summaries in a source to `found`. A killed run leaves a folder with no scores; if it was
 * a shard, it is later named as missing. */
static bool read_source(struct merge *self, const char *source, GPtrArray *found, GError **error) {
    g_autoptr(GPtrArray) folders = run_folders_within(source, error);
    if (!folders)
        return false;
    if (is_run_folder(source))
        g_ptr_array_add(folders, g_strdup(source));
    if (folders->len == 0)
        return bad_input(error, "%s is neither a run folder nor a results folder", source);
    for (size_t i = 0; i < folders->len; i++) {
        const char *folder = folders->pdata[i];
        GError *cause = NULL;
        summary *run = is_scored(folder) ? summary_read(folder, &cause) : NULL;
        if (run)
            g_ptr_array_add(found, run);
        else if (cause)
            note_result(self, NULL, cause);
        else if (!self->request->quiet)
            warn("left out %s, which has no scores yet", folder);
    }
    return true;
}

/* The run among `runs` that has this one's task and name, and was merged from the shards that
 * finished at these `times`. Without `times`, a copy of it: one that finished when it did. */
static const summary *find_same(const GPtrArray *runs, const summary *like, const json_t *times) {
    for (size_t i = 0; i < runs->len; i++) {
        const summary *run = runs->pdata[i];
        if (g_str_equal(run->task, like->task) && g_str_equal(run->model, like->model) &&
            (times ? json_equal(run->merged, times) : g_str_equal(run->finished, like->finished)))
            return run;
    }
    return NULL;
}

/* Refuses to join shards of 0.1.0 whose scores are out of date with those of a later release. */
static bool check_up_to_date(const GPtrArray *shards, GError **error) {
    g_autoptr(json_t) record = latest_scoring((const summary **)shards->pdata, shards->len, NULL);
    g_autoptr(GString) commands = g_string_new(NULL);
    g_autofree char *cause = NULL;
    for (size_t i = 0; record && i < shards->len; i++) {
        g_autofree const char **names = summary_names(shards->pdata[i]);
        g_autofree char *why = why_outdated(shards->pdata[i], names);
        if (!why)
            continue;
        g_autofree char *command = rescoring_command(shards->pdata[i], (struct rescoring){record});
        g_string_append_printf(commands, "\n  %s", command);
        cause = cause ? cause : g_strdup_printf("shard %zu %s", i, why);
    }
    return !cause || bad_input(error, "%s. Before merging again, run this%s:%s", cause,
                               rescoring_caveat(commands->str), commands->str);
}

/* Merging the same shards again gives the run that they made before. */
static summary *join_set(const struct merge *self, const GPtrArray *set, GError **error) {
    g_autoptr(GPtrArray) shards = shard_set_order(&self->shards, set, error);
    if (!shards)
        return NULL;
    g_autoptr(json_t) times = json_array();
    for (size_t i = 0; i < shards->len; i++)
        json_array_append_new(times, json_string(summary_at(shards, i)->finished));
    const summary *first = shards->pdata[0], *before = find_same(self->held, first, times);
    if (before)
        return summary_read(before->run_dir, error);
    if (!check_up_to_date(shards, error))
        return NULL;

    for (size_t i = 1; i < shards->len; i++) {
        g_autoptr(json_t) differences = json_array();
        differences_add(differences, shards->pdata[i], &first, 1, ASPECT_MACHINERY | ASPECT_LAYERS);
        g_autofree char *text = differences_join(differences);
        if (*text)
            warn("%s/%s: shard %zu differs from shard 0 in %s", first->task, first->model, i, text);
    }
    g_autoptr(summary) whole = shard_totals(shards, error);
    if (!whole)
        return NULL;
    json_decref(whole->merged);
    whole->merged = g_steal_pointer(&times);
    return whole_run_join(self->request->results, shards, whole, error) ? g_steal_pointer(&whole)
                                                                        : NULL;
}

static void join_sets(struct merge *self) {
    /* A shard is known by when it finished. The keys are those of the shards merged before. */
    g_autoptr(json_t) merged = json_object();
    for (size_t i = 0; i < self->held->len; i++) {
        const json_t *times = summary_at(self->held, i)->merged;
        for (size_t k = 0; k < json_array_size(times); k++)
            json_object_set_new(merged, json_string_value(json_array_get(times, k)), json_null());
    }
    const GPtrArray *sets = self->shards.sets;
    for (size_t i = 0; i < sets->len; i++)
        shard_set_drop_merged(sets->pdata[i], merged);
    for (size_t i = 0; i < sets->len; i++) {
        const GPtrArray *set = sets->pdata[i];
        if (shard_set_is_stale(&self->shards, set))
            continue;
        const summary *first = set->pdata[0];
        GError *cause = NULL;
        summary *whole = join_set(self, set, &cause);
        /* Shards that were once joined with --allow-mixed need not ask for it again. */
        bool all_merged = true;
        for (size_t k = 0; k < set->len; k++)
            all_merged &= json_object_get(merged, summary_at(set, k)->finished) != NULL;
        if (cause && all_merged) {
            g_error_free(cause);
            continue;
        }
        g_prefix_error(&cause, "%s/%s: ", first->task, first->model);
        note_result(self, whole, cause);
    }
}

bool merge_runs(const struct merge_request *request, GPtrArray *made, GError **error) {
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func((GDestroyNotify)summary_free);
    g_autoptr(GPtrArray) stored = g_ptr_array_new_with_free_func((GDestroyNotify)summary_free);
    g_autoptr(GPtrArray) held = g_ptr_array_new();
    g_autoptr(GPtrArray) sets = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    struct merge self = {request, held, made, {sets, request->allow_mixed}};
    for (size_t i = 0; i < request->sources->len; i++) {
        if (!read_source(&self, request->sources->pdata[i], found, error)) {
            g_clear_error(&self.error);
            return false;
        }
    }
    g_autoptr(GPtrArray) folders = run_folders_within(request->results, NULL);
    for (size_t i = 0; folders && i < folders->len; i++) {
        summary *run = summary_read(folders->pdata[i], NULL);
        if (run)
            g_ptr_array_add(stored, run);
    }
    g_ptr_array_extend(held, stored, NULL, NULL);

    for (size_t i = 0; i < found->len; i++) {
        summary *run = found->pdata[i];
        if (run->shard.count) {
            if (!has_successor(run, found))
                shard_sets_add(&self.shards, run);
        } else if (!find_same(held, run, NULL)) {
            GError *cause = NULL;
            summary *copy = whole_run_copy(request->results, run, &cause);
            note_result(&self, copy, cause);
            if (copy)
                g_ptr_array_add(held, copy);
        }
    }
    join_sets(&self);

    if (self.error) {
        g_propagate_error(error, self.error);
        return false;
    }
    if (found->len == 0)
        return fail(error, STATUS_INCOMPLETE, "there is nothing to merge: no run has scores yet");
    if (made->len == 0)
        warn("there is nothing to merge: %s holds these runs already", request->results);
    return true;
}
