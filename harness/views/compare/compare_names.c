#include "views/compare/compare_names.h"

#include "store/results_folder.h"
#include "views/compare/correction.h"

/* New: the tasks that either name has, or else those that were asked for, as an object's keys. */
static json_t *tasks_of(const struct names_request *request) {
    json_t *tasks = json_object();
    for (size_t i = 0; i < request->tasks->len; i++)
        json_object_set_new(tasks, request->tasks->pdata[i], json_null());
    for (size_t i = 0; request->tasks->len == 0 && i < request->catalog->len; i++) {
        const struct catalog_entry *each = catalog_at(request->catalog, i);
        if (g_str_equal(each->model, request->base) || g_str_equal(each->model, request->candidate))
            json_object_set_new(tasks, each->task, json_null());
    }
    return tasks;
}

static summary *latest_run(const GPtrArray *folders, const char *task, const char *model,
                           GError **error) {
    g_autofree char *label = g_strjoin("/", task, model, NULL);
    g_autofree char *folder = run_choose(folders, label, LATEST_IF_COMPLETE, error);
    return folder ? summary_read(folder, error) : NULL;
}

/* New: those of the wanted metrics that either run has, with commas. `unmet` loses them. */
static char *metrics_for(char **wanted, const summary *base, const summary *candidate,
                         json_t *unmet) {
    if (!wanted)
        return g_strdup(summary_score_at(base, 0)->name);
    GString *list = g_string_new(NULL);
    for (char **name = wanted; *name; name++) {
        if (!summary_score(base, *name) && !summary_score(candidate, *name))
            continue;
        g_string_append_printf(list, "%s%s", list->len ? "," : "", *name);
        json_object_del(unmet, *name);
    }
    return g_string_free(list, false);
}

struct gathering {
    const struct names_request *request;
    char **metrics; /* NULL unless they were named */
    json_t *unmet;  /* those of them that no task has had so far */
    GPtrArray *compared;
};

/* New. An error with STATUS_DONE says why there was nothing to compare. */
static json_t *compare_task(const struct gathering *self, const char *task, GError **error) {
    const struct names_request *request = self->request;
    const enum status if_absent = request->tasks->len ? STATUS_BAD_INPUT : STATUS_DONE;
    g_autoptr(GPtrArray) olds = catalog_folders(request->catalog, task, request->base);
    g_autoptr(GPtrArray) news = catalog_folders(request->catalog, task, request->candidate);
    if (olds->len == 0 || news->len == 0) {
        fail(error, if_absent, "%s has no run of it",
             olds->len ? request->candidate : request->base);
        return NULL;
    }
    g_autoptr(summary) base = latest_run(olds, task, request->base, error);
    g_autoptr(summary) candidate = base ? latest_run(news, task, request->candidate, error) : NULL;
    if (!candidate)
        return NULL;
    g_autofree char *metrics = metrics_for(self->metrics, base, candidate, self->unmet);
    if (!*metrics || g_str_equal(metrics, HAS_TEXT)) {
        fail(error, if_absent, "%s",
             *metrics ? "it is run only for its outputs" : "it has none of the metrics of -m");
        return NULL;
    }
    json_t *comparison =
        compare_runs(&(struct compare_request){metrics, .by_group = true}, base, candidate, error);
    if (comparison)
        g_ptr_array_add(self->compared, g_steal_pointer(&candidate));
    return comparison;
}

/* New: why a task was left out. */
static char *reason_of(const struct names_request *request, const char *task, const GError *cause) {
    g_autoptr(GString) reason = g_string_new(cause->message);
    for (size_t i = 0; request->hides_folders && i < request->catalog->len; i++) {
        const struct catalog_entry *each = catalog_at(request->catalog, i);
        if (!g_str_equal(each->task, task))
            continue;
        g_autofree char *name = g_path_get_basename(each->folder);
        g_string_replace(reason, each->folder, name, 0);
    }
    return g_utf8_make_valid(reason->str, -1);
}

/* Fails with the tasks that were left out with at least this status, if there are any. */
static bool check_left_out(const json_t *outcome, enum status least, const char *opening,
                           GError **error) {
    g_autoptr(GString) lines = g_string_new(NULL);
    json_int_t status = STATUS_BAD_INPUT;
    size_t i;
    const json_t *each;
    json_array_foreach (json_at(outcome, "left_out"), i, each) {
        if (json_integer_value(json_at(each, "status")) < least)
            continue;
        status = MAX(status, json_integer_value(json_at(each, "status")));
        g_string_append_printf(lines, "\n  %s: %s", json_text_at(each, "task"),
                               json_text_at(each, "reason"));
    }
    return lines->len == 0 || fail(error, (enum status)status, "%s:%s", opening, lines->str);
}

bool require_all_compared(const json_t *outcome, GError **error) {
    return check_left_out(outcome, STATUS_FAILURE, "these tasks could not be compared", error);
}

json_t *compare_names(const struct names_request *request, GPtrArray *compared, GError **error) {
    if (!catalog_check_tasks(request->catalog, request->tasks, error))
        return NULL;
    g_auto(GStrv) metrics = request->metrics ? g_strsplit_set(request->metrics, ", \n", -1) : NULL;
    g_autoptr(json_t) unmet = json_object(), tasks = tasks_of(request);
    for (char **name = metrics; name && *name; name++)
        if (**name)
            json_object_set_new(unmet, *name, json_null());
    g_autoptr(json_t) outcome =
        json_pack("{si ss ss sn sn s[] s[]}", "format", FORMAT, "base", request->base, "new",
                  request->candidate, "outcome", "verdict", "tasks", "left_out");
    const struct gathering self = {request, metrics, unmet, compared};
    const char *task;
    const json_t *unused;
    json_object_foreach (tasks, task, unused) {
        g_autoptr(GError) cause = NULL;
        json_array_append_new(json_at(outcome, "tasks"), compare_task(&self, task, &cause));
        g_autofree char *reason = cause ? reason_of(request, task, cause) : NULL;
        if (cause)
            json_array_append_new(json_at(outcome, "left_out"),
                                  json_pack("{ss ss si}", "task", task, "reason", reason, "status",
                                            error_status(cause)));
    }
    if (compared->len == 0) {
        check_left_out(outcome, STATUS_DONE, "the two have no task to be compared on", error);
        return NULL;
    }
    if (json_object_size(unmet) > 0) {
        bad_input(error, "no task that both have was scored with the metric '%s'",
                  json_object_iter_key(json_object_iter(unmet)));
        return NULL;
    }
    correct_tests(outcome);
    return g_steal_pointer(&outcome);
}
