/* Outputs that exist already: in a file, or in an earlier run's folder. */
#include "data/import.h"
#include "data/input.h"
#include "store/summary.h"
#include "run/run.h"

/* A judge's verdicts cost money, so a judged run has a key, and resumes as a live one does. The
 * key is made of the outputs and of all that decides how they are read. A pipe gets none. */
static enum run_reuse set_key(json_t *record, const plan *self, const char *path,
                              const json_t *stops) {
    json_object_del(record, "key"); /* a copy of a run is not what --resume should extend */
    g_autoptr(GMappedFile) file =
        self->judge && input_can_reopen(path) ? g_mapped_file_new(path, false, NULL) : NULL;
    if (!file)
        return RUN_NEW;
    g_autoptr(GBytes) outputs = g_mapped_file_get_bytes(file);
    g_autofree char *content = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, outputs);
    g_autofree char *chosen = plan_items_digest(self, plan_selection(self));
    g_autoptr(json_t) parts =
        json_pack("[O O? s s s? s?]", record, stops, content, chosen,
                  plan_field_path(self, FIELD_ID), plan_field_path(self, TM_PREDICTION));
    g_autofree char *key = json_digest(parts);
    json_object_set_new(record, "key", json_string(key));
    return RUN_UNFINISHED;
}

/* A run that resumes has some of them already. */
static bool append_new(const entry *self, struct output_key key, const json_t *fields,
                       GError **error) {
    return (!self->folder->is_new && output_log_has(self->log, key)) ||
           output_log_append(self->log, key, fields, error);
}

static bool append_row(void *context, const struct row *row, GError **error) {
    const entry *self = context;
    if (!selection_has(self->selection, row->item))
        return true;
    g_autoptr(json_t) fields = json_object();
    for (int field = 0; field < FIELD_COUNT; field++)
        if (field != FIELD_ID && row->cells[field])
            json_object_set(fields, field_name(field), row->cells[field]);
    /* Kept so that a value that proves bad in scoring is reported where the user can mend it. */
    json_object_set_new(fields, "line", json_integer((json_int_t)row->output_place.line));
    return append_new(self, (struct output_key){row->item, row->sample}, fields, error);
}

/* Sets *stops to those that would end a live reply, since a batch cannot always carry them. */
static bool find_stops(const plan *self, const char *name, json_t **stops, GError **error) {
    struct model_options options = self->request->model;
    if (!json_at(self->task->spec, "generation.stop") && options.stops->len == 0)
        return true;
    options.model = name;
    g_autoptr(model) asked = model_new(self->task, &options, error);
    g_autoptr(json_t) description = asked ? model_describe(asked) : NULL;
    *stops = json_incref(json_at(description, "sampling.stop"));
    return asked != NULL;
}

static entry *import_file(const plan *self, const char *path, const char *name, GError **error) {
    g_autoptr(json_t) stops = NULL;
    if (!find_stops(self, name, &stops, error))
        return NULL;
    g_autofree char *shown = g_utf8_make_valid(path, -1);
    g_autoptr(json_t) record = json_pack("{ss ss}", "file", shown, "model", name);
    enum run_reuse reuse = set_key(record, self, path, stops);
    g_autoptr(entry) made = entry_open(self, plan_selection(self), record, reuse, error);
    struct import_request request = {.path = path,
                                     .wanted = plan_output_fields(self),
                                     .stops = stops,
                                     .limit = self->scoring.limit,
                                     .jobs = self->scoring.jobs};
    for (int field = 0; field < FIELD_COUNT; field++)
        if (request.wanted & TM_ROLE(field))
            request.names.paths[field] = self->request->fields.paths[field];
    bool imported = made && import_outputs(&request, self->set, append_row, made, error);
    return imported ? g_steal_pointer(&made) : NULL;
}

static bool copy_outputs(const entry *self, output_log *earlier, GError **error) {
    for (size_t i = 0; i < self->chosen->len; i++) {
        struct output_key key = {.item = g_array_index(self->chosen, size_t, i)};
        for (; key.sample < output_log_samples(earlier, key.item); key.sample++) {
            g_autoptr(json_t) fields = NULL;
            if (!output_log_get(earlier, key.item, key.sample, &fields, error) ||
                (fields && !append_new(self, key, fields, error)))
                return false;
        }
    }
    return true;
}

/* The judge's verdicts were paid for too. */
static bool copy_judge_logs(const entry *self, const char *folder, GError **error) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *from = g_build_filename(folder, name, NULL);
        g_autofree char *to = run_folder_file(self->folder, name);
        g_autofree char *text = NULL;
        size_t size = 0;
        if (g_pattern_match_simple("judge-*.jsonl", name) &&
            !(g_file_get_contents(from, &text, &size, error) &&
              file_replace(to, text, size, error)))
            return false;
    }
    return true;
}

static size_t count_at(const json_t *record, const char *path) {
    return (size_t)json_integer_value(json_at(record, path));
}

/* The earlier run's items, unless the command line chooses others. */
static struct selection inherit_selection(const plan *self, const json_t *earlier) {
    struct selection selection = plan_selection(self);
    if (!selection.limit)
        selection.limit = count_at(earlier, "limit");
    if (!selection.shards) {
        selection.shard = count_at(earlier, "shard.index");
        selection.shards = count_at(earlier, "shard.count");
    }
    return selection;
}

static entry *import_run(const plan *self, const char *folder, const char *name, GError **error) {
    g_autofree char *log_path = g_build_filename(folder, "outputs.jsonl", NULL);
    g_autoptr(json_t) record = stored_run_record(folder, error);
    g_autoptr(output_log) earlier = record ? output_log_read(log_path, self->set, error) : NULL;
    if (!earlier)
        return NULL;
    json_object_set_new(record, "rescored_from", json_string(folder));
    if (name)
        json_object_set_new(record, "model", json_string(name));
    enum run_reuse reuse = set_key(record, self, log_path, NULL);
    g_autoptr(entry) made = entry_open(self, inherit_selection(self, record), record, reuse, error);
    bool copied = made && copy_outputs(made, earlier, error) &&
                  (!made->folder->is_new || copy_judge_logs(made, folder, error));
    return copied ? g_steal_pointer(&made) : NULL;
}

bool names_a_run(const char *results, const char *path) {
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autofree char *task_name = g_strndup(path, strcspn(path, "/"));
    g_autofree char *task_folder = g_build_filename(results, task_name, NULL);
    return *task_name && strchr(path, '/') && g_file_test(task_folder, G_FILE_TEST_IS_DIR);
}

entry *entry_import(const plan *self, const char *path, const char *name, GError **error) {
    const char *results = self->request->results;
    g_autoptr(entry) made = NULL;
    if (names_a_run(results, path)) {
        g_autofree char *folder = run_resolve(results, path, error);
        made = folder ? import_run(self, folder, name, error) : NULL;
    } else {
        made = import_file(self, path, name, error);
    }
    return made && output_log_end(made->log, error) && entry_check(made, error)
               ? g_steal_pointer(&made)
               : NULL;
}
