#include "store/run_folder.h"

#include "store/output_log.h"
#include "store/results_folder.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <unistd.h>

#define LOCK_FILE ".lock"

/* New: the folder of the record's task. */
static char *task_folder(const char *results, const json_t *record) {
    g_autofree char *name = folder_name(json_text_at(record, "task"));
    return g_build_filename(results, name, NULL);
}

/* New: a file of the folder that assay stored. */
static json_t *read_stored(const char *folder, const char *name, GError **error) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return json_read_stored(path, error);
}

static void remove_file(const run_folder *self, const char *name) {
    g_autofree char *path = g_build_filename(self->path, name, NULL);
    g_unlink(path);
}

static bool lock_folder(run_folder *self, bool *busy, GError **error) {
    g_autofree char *path = g_build_filename(self->path, LOCK_FILE, NULL);
    g_autoptr(GError) cause = NULL;
    self->lock = file_lock(path, false, &cause);
    *busy = self->lock < 0 && !cause;
    if (*busy)
        return fail(error, STATUS_FAILURE,
                    "another assay is working on %s; wait for it, or choose another --name",
                    self->path);
    return !cause || fail(error, STATUS_FAILURE, "%s", cause->message);
}

static void set_record(run_folder *self, const json_t *record, const char *created) {
    json_t *whole = json_pack("{si}", "format", FORMAT);
    json_object_update_missing(whole, (json_t *)record);
    json_object_set_new(whole, "created", json_string(created));
    json_decref(self->record);
    self->record = whole;
}

run_folder *run_folder_make(const char *results, const json_t *record, GError **error) {
    g_autofree char *parent = task_folder(results, record);
    g_autofree char *prefix = folder_name(json_text_at(record, "model"));
    if (!folder_make(parent, error))
        return NULL;
    g_autoptr(run_folder) self = g_new(run_folder, 1);
    *self = (run_folder){.lock = -1};
    while (!self->is_new) {
        g_autofree char *created = time_now();
        set_record(self, record, created);
        g_autofree char *digest = json_digest(self->record);
        g_free(self->path);
        self->path = g_strdup_printf("%s/%s-%.8s", parent, prefix, digest);
        self->is_new = g_mkdir(self->path, 0777) == 0;
        if (!self->is_new && errno != EEXIST) {
            fail_errno(error, STATUS_FAILURE, "make the folder", self->path);
            return NULL;
        }
    }
    bool busy;
    if (lock_folder(self, &busy, error) && run_folder_save_record(self, error))
        return g_steal_pointer(&self);
    run_folder_discard(self);
    return NULL;
}

void run_folder_free(run_folder *self) {
    if (self->lock >= 0)
        close(self->lock);
    json_decref(self->record);
    g_free(self->path);
    g_free(self);
}

void run_folder_discard(const run_folder *self) {
    if (!self->is_new)
        return;
    g_autoptr(GDir) listing = g_dir_open(self->path, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        remove_file(self, name);
    g_rmdir(self->path);
}

bool run_folder_save_record(const run_folder *self, GError **error) {
    g_autofree char *path = g_build_filename(self->path, RECORD_FILE, NULL);
    return json_write_stored(path, self->record, error);
}

bool run_folder_save_task(const run_folder *self, const char *task_text, const json_t *examples,
                          GError **error) {
    g_autofree char *task_path = g_build_filename(self->path, TASK_FILE, NULL);
    if (!file_replace(task_path, task_text, strlen(task_text), error))
        return false;
    if (!examples) {
        remove_file(self, EXAMPLES_FILE);
        return true;
    }
    g_autofree char *path = g_build_filename(self->path, EXAMPLES_FILE, NULL);
    g_autoptr(json_t) file = json_pack("{si sO}", "format", FORMAT, "examples", examples);
    return json_write_stored(path, file, error);
}

new_file *run_folder_draft_outputs(const run_folder *self, GError **error) {
    return output_log_draft(self->path, NULL, error);
}

new_file *run_folder_draft(const run_folder *self, const char *name, GError **error) {
    g_autofree char *path = g_build_filename(self->path, name, NULL);
    return new_file_open(path, error);
}

json_t *run_record_read(const char *folder, GError **error) {
    g_autoptr(json_t) record = read_stored(folder, RECORD_FILE, error);
    if (record && !(json_text_at(record, "task") && json_text_at(record, "model"))) {
        bad_input(error, "%s/" RECORD_FILE " is damaged: it names no task and model", folder);
        return NULL;
    }
    return g_steal_pointer(&record);
}

json_t *run_examples_read(const char *folder) {
    g_autoptr(json_t) file = read_stored(folder, EXAMPLES_FILE, NULL);
    return json_incref(json_object_get(file, "examples"));
}

/* ---- Going on with an earlier run ----------------------------------------------------------- */

bool records_agree(const json_t *first, const json_t *second, const char *path) {
    const json_t *one = json_at(first, path), *other = json_at(second, path);
    return one ? json_equal(one, other) : !other;
}

static void clear_earlier_run(void *element) {
    struct earlier_run *earlier = element;
    g_free(earlier->path);
    json_decref(earlier->record);
}

static int newest_first(const void *left, const void *right) {
    return g_strcmp0(json_text_at(((const struct earlier_run *)right)->record, "created"),
                     json_text_at(((const struct earlier_run *)left)->record, "created"));
}

GArray *earlier_runs(const char *results, const json_t *record) {
    GArray *runs = g_array_new(false, false, sizeof(struct earlier_run));
    g_array_set_clear_func(runs, clear_earlier_run);
    g_autofree char *parent = task_folder(results, record);
    g_autofree char *prefix = folder_name(json_text_at(record, "model"));
    g_autoptr(GDir) listing = g_dir_open(parent, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (!g_str_has_prefix(name, prefix))
            continue;
        g_autofree char *path = g_build_filename(parent, name, NULL);
        g_autoptr(json_t) other = run_record_read(path, NULL);
        if (!other || !records_agree(record, other, "task") ||
            !records_agree(record, other, "model") || !records_agree(record, other, "step") ||
            !records_agree(record, other, "shard"))
            continue;
        g_autoptr(json_t) summary = read_stored(path, SUMMARY_FILE, NULL);
        bool stopped = json_is_true(json_at(summary, "against.stopped"));
        struct earlier_run found = {g_steal_pointer(&path), g_steal_pointer(&other),
                                    stopped || json_is_true(json_at(summary, "complete")), stopped};
        g_array_append_val(runs, found);
    }
    g_array_sort(runs, newest_first);
    return runs;
}

int earlier_runs_lock(const char *results, const json_t *record, GError **error) {
    g_autofree char *parent = task_folder(results, record);
    g_autofree char *path = g_build_filename(parent, LOCK_FILE, NULL);
    return folder_make(parent, error) ? file_lock(path, true, error) : -1;
}

run_folder *run_folder_reopen(const struct earlier_run *earlier, bool *busy, GError **error) {
    g_autoptr(run_folder) self = g_new(run_folder, 1);
    *self = (run_folder){g_strdup(earlier->path), json_incref(earlier->record), -1, false};
    return lock_folder(self, busy, error) ? g_steal_pointer(&self) : NULL;
}

bool run_folder_continue(run_folder *self, const json_t *record, GError **error) {
    set_record(self, record, json_text_at(self->record, "created"));
    g_autofree char *now = time_now();
    json_object_set_new(self->record, "resumed", json_string(now));
    return run_folder_save_record(self, error);
}

void run_folder_forget_scores(const run_folder *self) {
    remove_file(self, SUMMARY_FILE);
    remove_file(self, SAMPLES_FILE);
}
