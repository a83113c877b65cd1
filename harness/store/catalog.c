#include "store/catalog.h"

#include "store/checkpoint.h"
#include "store/results_folder.h"
#include "store/run_folder.h"
#include "store/summary.h"

static void entry_clear(void *data) {
    struct catalog_entry *self = data;
    g_free(self->folder);
    g_free(self->task);
    g_free(self->model);
    g_free(self->curve);
}

/* New: the folder's record, or else its summary, which has the same names; or NULL. */
static json_t *read_names(const char *folder) {
    json_t *record = run_record_read(folder, NULL);
    g_autoptr(summary) run = record ? NULL : summary_read(folder, NULL);
    return run ? summary_to_json(run) : record;
}

GArray *catalog_read(const char *results) {
    GArray *catalog = g_array_new(false, false, sizeof(struct catalog_entry));
    g_array_set_clear_func(catalog, entry_clear);
    g_autoptr(GPtrArray) folders = run_folders_within(results, NULL);
    for (size_t i = 0; folders && i < folders->len; i++) {
        g_autoptr(json_t) names = read_names(folders->pdata[i]);
        if (!names)
            continue;
        const char *model = json_text_at(names, "model");
        const json_t *step = json_at(names, "step");
        const struct catalog_entry entry = {
            g_strdup(folders->pdata[i]), g_strdup(json_text_at(names, "task")), g_strdup(model),
            step ? curve_name(model, step) : NULL, json_integer_value(step)};
        g_array_append_val(catalog, entry);
    }
    return catalog;
}

const struct catalog_entry *catalog_find(const GArray *catalog, const char *name, bool with_task) {
    const struct catalog_entry *last = NULL;
    for (size_t i = 0; i < catalog->len; i++) {
        const struct catalog_entry *each = catalog_at(catalog, i);
        const size_t skipped = with_task ? strlen(each->task) + 1 : 0;
        if (with_task && !(g_str_has_prefix(name, each->task) && name[skipped - 1] == '/'))
            continue;
        if (g_str_equal(name + skipped, each->model))
            return each;
        if (g_strcmp0(name + skipped, each->curve) == 0 && (!last || each->step > last->step))
            last = each;
    }
    return last;
}

static bool fail_among(const json_t *known, const char *kind, const char *name, GError **error) {
    if (json_object_size(known) == 0)
        return bad_input(error, "there is no run of '%s', or any other; -o names a results folder",
                         name);
    g_autofree const char **names = json_keys(known);
    return fail_unknown(error, kind, name, names);
}

const struct catalog_entry *catalog_require(const GArray *catalog, const char *name,
                                            GError **error) {
    const struct catalog_entry *found = catalog_find(catalog, name, false);
    if (found)
        return found;
    g_autoptr(json_t) known = json_object();
    for (size_t i = 0; i < catalog->len; i++)
        json_object_set_new(known, catalog_at(catalog, i)->model, json_null());
    fail_among(known, "name", name, error);
    return NULL;
}

bool catalog_check_tasks(const GArray *catalog, const GPtrArray *tasks, GError **error) {
    g_autoptr(json_t) known = json_object();
    for (size_t i = 0; i < catalog->len; i++)
        json_object_set_new(known, catalog_at(catalog, i)->task, json_null());
    for (size_t i = 0; i < tasks->len; i++)
        if (!json_object_get(known, tasks->pdata[i]))
            return fail_among(known, "task", tasks->pdata[i], error);
    return true;
}

GPtrArray *catalog_folders(const GArray *catalog, const char *task, const char *model) {
    GPtrArray *folders = g_ptr_array_new();
    for (size_t i = 0; i < catalog->len; i++) {
        const struct catalog_entry *each = catalog_at(catalog, i);
        if (g_str_equal(each->model, model) && g_str_equal(each->task, task))
            g_ptr_array_add(folders, each->folder);
    }
    return folders;
}
