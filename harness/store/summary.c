#include "store/summary.h"

#include "store/statistics_file.h"

static int by_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

GPtrArray *subfolders(const char *folder, GError **error) {
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    if (!dir) {
        fail_errno(error, STATUS_BAD_INPUT, "read", folder);
        return NULL;
    }
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_DIR))
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    g_ptr_array_sort(paths, by_text);
    return paths;
}

static bool holds(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

bool is_run_folder(const char *folder) {
    return holds(folder, "run.json") || is_scored(folder);
}

bool is_scored(const char *folder) {
    return holds(folder, "summary.json");
}

json_t *stored_run_record(const char *folder, GError **error) {
    g_autofree char *path = g_build_filename(folder, "run.json", NULL);
    return json_read_stored(path, error);
}

GPtrArray *run_folders_within(const char *folder, GError **error) {
    g_autoptr(GPtrArray) children = subfolders(folder, error);
    if (!children)
        return NULL;
    GPtrArray *runs = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < children->len; i++) {
        const char *child = children->pdata[i];
        g_autoptr(GPtrArray) below = is_run_folder(child) ? NULL : subfolders(child, NULL);
        if (is_run_folder(child))
            g_ptr_array_add(runs, g_strdup(child));
        for (size_t k = 0; below && k < below->len; k++)
            if (is_run_folder(below->pdata[k]))
                g_ptr_array_add(runs, g_strdup(below->pdata[k]));
    }
    return runs;
}

/* The first thing that a summary lacks, or NULL. */
static const char *lacking(const json_t *summary) {
    static const char *const texts[] = {"task",  "model",       "finished",    "metric",
                                        "stats", "setup.items", "setup.prompt"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        if (!json_text_at(summary, texts[i]))
            return texts[i];
    if (strchr(json_text_at(summary, "stats"), '/'))
        return "stats";
    const double shard = number_or_nan(json_at(summary, "shard.index"));
    const double shards = (double)json_integer_value(json_at(summary, "shard.count"));
    if (json_at(summary, "shard") && !(shard >= 0 && shard < shards))
        return "shard";
    const char *name;
    const json_t *score;
    json_object_foreach (json_object_get(summary, "metrics"), name, score)
        if (!json_text_at(score, "signature"))
            return "signature";
    return summary_score(summary, json_text_at(summary, "metric")) ? NULL : "metrics";
}

json_t *stored_summary(const char *folder, GError **error) {
    if (!is_scored(folder)) {
        if (is_run_folder(folder))
            fail(error, STATUS_INCOMPLETE,
                 "%s has no scores yet; let its run finish, or run its command again", folder);
        else
            bad_input(error, "%s is not a run folder: it has no run.json", folder);
        return NULL;
    }
    g_autofree char *path = g_build_filename(folder, "summary.json", NULL);
    g_autoptr(json_t) summary = json_read_stored(path, error);
    if (!summary)
        return NULL;
    const char *key = lacking(summary);
    if (key) {
        bad_input(error,
                  "%s is damaged at '%s'; `assay run TASK --outputs RUN_FOLDER` scores the run "
                  "again",
                  path, key);
        return NULL;
    }
    if (json_object_set_new(summary, "run_dir", json_string(folder)) != 0) {
        bad_input(error, "the name of %s is not UTF-8; rename it", folder);
        return NULL;
    }
    return g_steal_pointer(&summary);
}

char *stored_path(const json_t *summary, const char *name) {
    return g_build_filename(json_text_at(summary, "run_dir"), name, NULL);
}

scores *stored_scores(const json_t *summary, const char *const *metrics, bool identified,
                      GError **error) {
    g_autofree char *path = stored_path(summary, json_text_at(summary, "stats"));
    scores *result = stats_read(path, metrics, identified, error);
    if (result) {
        json_object_set(result->summary, "task", json_object_get(summary, "task"));
        json_object_set(result->summary, "model", json_object_get(summary, "model"));
    }
    return result;
}

json_t *summary_score(const json_t *summary, const char *metric) {
    return json_object_get(json_object_get(summary, "metrics"), metric);
}

double metric_direction(const char *metric) {
    tm_error unknown;
    const tm_metric *found = tm_metric_find(metric, &unknown);
    return found && found->lower_is_better ? -1 : 1;
}

/* Times are UTC in one spelling, so they sort as text. */
bool finished_later(const json_t *a, const json_t *b) {
    return g_strcmp0(json_text_at(a, "finished"), json_text_at(b, "finished")) > 0;
}

bool summary_require_metric(const json_t *summary, const char *metric, GError **error) {
    if (summary_score(summary, metric))
        return true;
    g_autofree const char **known = json_keys(json_at(summary, "metrics"));
    fail_unknown(error, "metric", metric, known);
    g_prefix_error(error, "%s was not scored with it: ", json_text_at(summary, "run_dir"));
    return false;
}
