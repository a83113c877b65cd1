#include "run/together.h"

#include "store/results_folder.h"
#include "store/run_folder.h"

/* New: what stands for this set of runs. With one model, that is their tasks alone. */
static char *digest_runs(const json_t *live) {
    size_t i;
    const json_t *record;
    bool has_one_model = true;
    json_array_foreach (live, i, record)
        has_one_model &= records_agree(record, json_array_get(live, 0), "model");
    g_autoptr(json_t) names = json_object();
    json_array_foreach (live, i, record) {
        g_autofree char *name =
            g_strjoin("/", json_text_at(record, "task"),
                      has_one_model ? NULL : json_text_at(record, "model"), NULL);
        json_object_set_new(names, name, json_true());
    }
    return json_digest(names);
}

/* New: when the latest such run among these `tasks` started, or NULL; and whether it is done. Saved
 * outputs have NULL for both. */
static char *last_start(const char *results, const json_t *record, const char *tasks,
                        bool *complete) {
    g_autoptr(GArray) runs = earlier_runs(results, record);
    for (guint i = 0; i < runs->len; i++) {
        const struct earlier_run *earlier = &g_array_index(runs, struct earlier_run, i);
        *complete = earlier->complete;
        if (g_strcmp0(json_text_at(earlier->record, "together.tasks"), tasks) == 0)
            return g_strdup(json_text_at(earlier->record, "together.started"));
    }
    return NULL;
}

json_t *together_find(const char *results, const json_t *live, const json_t *saved,
                      bool *continues) {
    size_t count = json_array_size(live) + json_array_size(saved), i;
    *continues = false;
    if (count < 2 || !json_array_size(live))
        return NULL;
    g_autofree char *tasks = digest_runs(live), *latest = NULL;
    size_t finished = 0; /* of the runs, in the command that started latest */
    const json_t *record;
    json_array_foreach (live, i, record) {
        bool complete = false;
        g_autofree char *started = last_start(results, record, tasks, &complete);
        if (g_strcmp0(started, latest) > 0) {
            g_free(latest);
            latest = g_strdup(started);
            finished = 0;
        }
        finished += started && complete && g_str_equal(started, latest);
    }
    json_array_foreach (saved, i, record) {
        bool complete = false;
        g_free(last_start(results, record, NULL, &complete));
        finished += complete;
    }
    g_autofree char *now = time_now();
    *continues = latest && finished < count;
    return json_pack("{ss ss}", "tasks", tasks, "started", *continues ? latest : now);
}
