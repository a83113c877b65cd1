#include "store/whole_run.h"

#include "store/line_file.h"
#include "store/outdated.h"
#include "store/results_folder.h"
#include "store/run_folder.h"
#include "store/sample_index.h"
#include "store/statistics_file.h"

enum { WRITE_BYTES = 1 << 20 };

/* ---- Files that are joined end to end ------------------------------------------------------- */

/* Joins the whole lines of the runs' files of one name. With `starts`, every run must have the
 * file, and the offset at which each begins is put there. */
static bool join_lines(const run_folder *target, const summary *const *runs, size_t count,
                       const char *name, size_t *starts, GError **error) {
    g_autoptr(new_file) out = run_folder_draft(target, name, error);
    if (!out)
        return false;
    for (size_t i = 0; i < count; i++) {
        if (starts)
            starts[i] = new_file_size(out);
        else if (!folder_holds(runs[i]->run_dir, name))
            continue;
        g_autoptr(line_file) from = line_file_open(runs[i]->run_dir, name, 0, error);
        if (!from)
            return false;
        for (size_t at = 0; at < from->size; at += WRITE_BYTES) {
            if (!new_file_write(out, from->text + at, MIN(WRITE_BYTES, from->size - at), error))
                return false;
            line_file_forget(from, at, at + WRITE_BYTES);
        }
    }
    return new_file_commit(out, error);
}

/* Copies a small file, if the run has it and the target does not yet. */
static bool copy_once(const run_folder *target, const summary *run, const char *name,
                      GError **error) {
    if (folder_holds(target->path, name) || !folder_holds(run->run_dir, name))
        return true;
    g_autofree char *from = g_build_filename(run->run_dir, name, NULL);
    g_autofree char *to = g_build_filename(target->path, name, NULL);
    g_autofree char *text = NULL;
    size_t size = 0;
    return g_file_get_contents(from, &text, &size, error) && file_replace(to, text, size, error);
}

/* Joins the logs of outputs and of each judge and the marks, and copies the task and its examples.
 */
static bool gather_files(const run_folder *target, const summary *const *runs, size_t count,
                         size_t *log_starts, GError **error) {
    for (size_t i = 0; i < count; i++) {
        if (!copy_once(target, runs[i], TASK_FILE, error) ||
            !copy_once(target, runs[i], EXAMPLES_FILE, error))
            return false;
        g_autoptr(GPtrArray) logs = files_matching(runs[i]->run_dir, JUDGE_FILES);
        g_ptr_array_extend_and_steal(logs, files_matching(runs[i]->run_dir, MARK_FILES));
        for (size_t k = 0; k < logs->len; k++) {
            g_autofree char *name = g_path_get_basename(logs->pdata[k]);
            if (!folder_holds(target->path, name) &&
                !join_lines(target, runs, count, name, NULL, error))
                return false;
        }
    }
    return join_lines(target, runs, count, OUTPUTS_FILE, log_starts, error);
}

/* A new folder with the record of `source`, for the whole run that `whole` describes. It becomes
 * that summary's folder. */
static run_folder *make_target(const char *results, const summary *source, summary *whole,
                               GError **error) {
    g_autoptr(json_t) record = run_record_read(source->run_dir, error);
    if (!record)
        return NULL;
    static const char *const of_the_source[] = {"format", "created", "resumed",
                                                "as_of",  "shard",   "together"};
    /* In 0.1.0 all shards have one key, and only that shows what their lines were asked. */
    if (json_at(record, "version"))
        json_object_del(record, "key");
    for (size_t i = 0; i < G_N_ELEMENTS(of_the_source); i++)
        json_object_del(record, of_the_source[i]);
    json_object_set_new(record, "count", json_integer((json_int_t)whole->setup.count));
    json_object_set_new(record, "as_of", json_string(whole->as_of));
    json_object_set(record, "served_models", whole->served_models);
    json_object_set_new(record, "examples", json_string(whole->setup.examples));
    run_folder *target = run_folder_make(results, record, error);
    if (target) {
        g_free(whole->run_dir);
        whole->run_dir = g_strdup(target->path);
    }
    return target;
}

summary *whole_run_copy(const char *results, const summary *source, GError **error) {
    g_autoptr(summary) copy = summary_read(source->run_dir, error);
    g_autoptr(run_folder) target = copy ? make_target(results, source, copy, error) : NULL;
    if (!target)
        return NULL;
    size_t start;
    if (gather_files(target, &source, 1, &start, error) &&
        join_lines(target, &source, 1, SAMPLES_FILE, &start, error) &&
        join_lines(target, &source, 1, source->statistics_file, &start, error) &&
        summary_write(copy, error))
        return g_steal_pointer(&copy);
    run_folder_discard(target);
    return NULL;
}

/* ---- Items, which are dealt back into their first order ------------------------------------- */

/* One shard, and how far it has been taken. */
struct part {
    line_file *samples;
    size_t at, forgotten;
    size_t log_start; /* of its outputs in the joined log */
    statistics_file *scored;
    size_t next_scored; /* items that were skipped have lines but no statistics */
};

static void part_clear(void *data) {
    struct part *self = data;
    line_file_free(self->samples);
    statistics_file_free(self->scored);
}

static gint64 integer_member(tm_text line, const char *key) {
    const tm_text json = line_member(line, key);
    return json.size ? g_ascii_strtoll(json.data, NULL, 10) : -1;
}

/* Appends the next line, with any offset into the shard's log moved to the joined log. */
static bool take_line(struct part *self, tm_text line, GString *out, GError **error) {
    if (line.size < 2 || line.data[0] != '{' || line.data[line.size - 2] != '}')
        return line_file_damaged(self->samples, self->at, error);
    if (!line_file_check_format(self->samples, integer_member(line, "format"), error))
        return false;
    const tm_text place = line_member(line, "log");
    char *rest = (char *)line.data;
    if (place.size > 0 && place.data[0] == '[') {
        const guint64 offset = g_ascii_strtoull(place.data + 1, &rest, 10);
        g_string_append_len(out, line.data, place.data + 1 - line.data);
        json_append_integer(out, (gint64)(self->log_start + offset));
    }
    g_string_append_len(out, rest, line.data + line.size - rest);
    self->at += line.size;
    return true;
}

static bool take_item(struct part *self, statistics *whole, GString *out, GError **error) {
    tm_text line = line_file_line(self->samples, self->at);
    const tm_text id = line_member(line, "id");
    do {
        if (!take_line(self, line, out, error))
            return false;
        line = line_file_line(self->samples, self->at);
    } while (integer_member(line, "sample") > 0);

    const statistics_file *scored = self->scored;
    if (self->next_scored == scored->count || !spells_id(id, scored->items.ids[self->next_scored]))
        return true;
    return statistics_add(whole, scored->items, self->next_scored++, 1, error);
}

/* Shard I of N holds the items at positions I, I + N, and so on. In their first order, every sum is
 * taken as it would be in a single run. */
static bool interleave(GArray *parts, size_t total, statistics *whole, new_file *out,
                       GError **error) {
    g_autoptr(GString) lines = g_string_new(NULL);
    struct part *const first = (struct part *)parts->data, *const end = first + parts->len;
    for (size_t position = 0; position < total; position++) {
        if (!take_item(&first[position % parts->len], whole, lines, error))
            return false;
        if (lines->len < WRITE_BYTES && position + 1 < total)
            continue;
        if (!new_file_write(out, lines->str, lines->len, error))
            return false;
        g_string_truncate(lines, 0);
        for (struct part *each = first; each < end; each++) {
            line_file_forget(each->samples, each->forgotten, each->at);
            each->forgotten = each->at;
        }
    }
    for (const struct part *each = first; each < end; each++)
        if (each->at < each->samples->size || each->next_scored < each->scored->count)
            return line_file_damaged(each->samples, each->at, error);
    return new_file_commit(out, error);
}

/* Writes the samples of all the shards, and gives their statistics. */
static statistics *join_items(const run_folder *target, const GPtrArray *shards,
                              const size_t *log_starts, GError **error) {
    const summary *first = shards->pdata[0];
    g_autofree const char **names = summary_names(first);
    g_autoptr(GArray) parts = g_array_new(false, true, sizeof(struct part));
    g_array_set_clear_func(parts, part_clear);
    g_array_set_size(parts, shards->len);
    for (size_t i = 0; i < shards->len; i++) {
        const summary *source = shards->pdata[i];
        struct part *each = &g_array_index(parts, struct part, i);
        each->log_start = log_starts[i];
        each->samples = line_file_open(source->run_dir, SAMPLES_FILE, NEWEST_LINE_FORMAT, error);
        if (!each->samples || !(each->scored = statistics_file_read(source, names, true, error)))
            return NULL;
    }
    g_autoptr(statistics) whole =
        g_steal_pointer(&g_array_index(parts, struct part, 0).scored->blank);
    g_autoptr(new_file) out = run_folder_draft(target, SAMPLES_FILE, error);
    if (!out || !interleave(parts, first->setup.count, whole, out, error))
        return NULL;
    return g_steal_pointer(&whole);
}

bool whole_run_join(const char *results, const GPtrArray *shards, summary *whole, GError **error) {
    /* Lines of 0.1.0 can be reused only with their own record, and later ones with any. */
    const summary *source = shards->pdata[0];
    for (size_t i = 1; i < shards->len && !scored_by_first_release(source); i++)
        if (scored_by_first_release(shards->pdata[i]))
            source = shards->pdata[i];
    g_autoptr(run_folder) target = make_target(results, source, whole, error);
    if (!target)
        return false;
    g_free(whole->created);
    whole->created = g_strdup(json_text_at(target->record, "created"));
    g_autofree size_t *log_starts = g_new(size_t, shards->len);
    g_autoptr(statistics) joined = NULL;
    if (gather_files(target, (const summary **)shards->pdata, shards->len, log_starts, error))
        joined = join_items(target, shards, log_starts, error);
    if (joined && summary_take_scores(whole, joined, error) && summary_store(whole, joined, error))
        return true;
    run_folder_discard(target);
    return false;
}
