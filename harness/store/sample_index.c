#include "store/sample_index.h"

#include "base/parallel.h"
#include "store/line_file.h"
#include "store/results_folder.h"

#include <math.h>
#include <pthread.h>

enum { STRETCH_BYTES = 4 << 20 };

/* The lines that begin in one stretch of the file. An item's `first` counts within the stretch. */
struct stretch {
    GArray *items, *samples;
    GError *error;
};

struct scan {
    const sample_index *index;
    const GPtrArray *ids; /* NULL for all */
    gint *found;          /* for each of those */
    struct stretch *stretches;
};

static const char *outcome_of(const value *line) {
    const char *status = value_text(value_get(line, "status"));
    const char *verdict = value_text(value_get(line, "verdict"));
    const value *passed = value_get(line, "passed");
    /* One scorer may have passed a sample on which another failed. */
    if (value_number(passed) > 0 && g_strcmp0(status, sample_status_name(SAMPLE_ERROR)) != 0)
        return "passed";
    if (status && !g_str_equal(status, sample_status_name(SAMPLE_OK)))
        return status;
    if (verdict)
        return verdict;
    return passed ? "wrong" : "scored";
}

/* GLib has a lock of its own, but ThreadSanitizer cannot see that one. */
static const char *interned(const char *text) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    text = g_intern_string(text);
    pthread_mutex_unlock(&lock);
    return text;
}

static bool is_wanted(const struct scan *scan, tm_text line) {
    const tm_text id = line_member(line, "id");
    bool wanted = id.size == 0; /* so that parsing names the damage */
    for (size_t i = 0; i < scan->ids->len; i++) {
        if (spells_id(id, scan->ids->pdata[i])) {
            g_atomic_int_set(&scan->found[i], true);
            wanted = true;
        }
    }
    return wanted;
}

static void scan_stretch(void *context, size_t number) {
    const struct scan *scan = context;
    const line_file *file = scan->index->file;
    const struct score *score = scan->index->score;
    struct stretch own = {g_array_new(false, false, sizeof(struct indexed_item)),
                          g_array_new(false, false, sizeof(struct indexed_sample))};
    const size_t start = number * STRETCH_BYTES, end = MIN(start + STRETCH_BYTES, file->size);
    g_auto(arena) memory = {0};
    struct indexed_sample found = {.outcome = ""};
    for (size_t at = start ? start - 1 + line_file_line(file, start - 1).size : 0; at < end;) {
        const tm_text text = line_file_line(file, at);
        found.offset = at;
        at += text.size;
        if (scan->ids && !is_wanted(scan, text))
            continue;
        arena_empty(&memory);
        const value *line = line_file_parse(file, found.offset, &memory, &own.error);
        if (!line)
            break;
        if (!(value_number(value_get(line, "sample")) > 0)) {
            const value *given = score ? value_get(value_get(line, "scores"), score->name) : NULL;
            const struct indexed_item item = {own.samples->len, .score = value_number(given)};
            g_array_append_val(own.items, item);
        }
        const char *outcome = outcome_of(line);
        if (!g_str_equal(outcome, found.outcome))
            found.outcome = interned(outcome);
        g_array_append_val(own.samples, found);
    }
    line_file_forget(file, start, end);
    scan->stretches[number] = own;
}

static bool scan_file(sample_index *self, struct scan *scan, GError **error) {
    const size_t count = (self->file->size + STRETCH_BYTES - 1) / STRETCH_BYTES;
    g_autofree struct stretch *stretches = scan->stretches = g_new(struct stretch, count);
    parallel_for(count, scan_stretch, scan);
    bool sound = true;
    for (struct stretch *each = stretches; each < stretches + count; each++) {
        if (each->error)
            g_propagate_error(sound ? error : NULL, each->error);
        sound &= !each->error;
        for (size_t i = 0; i < each->items->len; i++)
            g_array_index(each->items, struct indexed_item, i).first += self->samples->len;
        g_array_append_vals(self->items, each->items->data, each->items->len);
        g_array_append_vals(self->samples, each->samples->data, each->samples->len);
        g_array_unref(each->items);
        g_array_unref(each->samples);
    }
    for (size_t i = self->items->len, end = self->samples->len; i-- > 0;) {
        struct indexed_item *item = &g_array_index(self->items, struct indexed_item, i);
        item->count = end - item->first;
        end = item->first;
    }
    return sound;
}

/* The library gives a distribution for exactly those metrics that scored some single item. */
static const json_t *distribution_of(const struct score *score) {
    return json_at(score->details, "distribution");
}

sample_index *sample_index_read(const summary *run, const struct score *wanted,
                                const GPtrArray *ids, GError **error) {
    line_file *file = line_file_open(run->run_dir, SAMPLES_FILE, NEWEST_LINE_FORMAT, error);
    if (!file)
        return NULL;
    g_autoptr(sample_index) self = g_new(sample_index, 1);
    *self = (sample_index){.run = run,
                           .score = distribution_of(wanted) ? wanted : NULL,
                           .items = g_array_new(false, false, sizeof(struct indexed_item)),
                           .samples = g_array_new(false, false, sizeof(struct indexed_sample)),
                           .file = file};
    for (size_t i = 0; !self->score && i < run->scores->len; i++)
        if (distribution_of(summary_score_at(run, i)))
            self->score = summary_score_at(run, i);

    const size_t id_count = ids ? ids->len : 0;
    g_autofree gint *found = g_new0(gint, id_count);
    if (!scan_file(self, &(struct scan){self, id_count ? ids : NULL, found}, error))
        return NULL;
    for (size_t i = 0; i < id_count; i++) {
        if (!found[i]) {
            bad_input(error, "%s has no item with the id '%s'", run->run_dir,
                      (const char *)ids->pdata[i]);
            return NULL;
        }
    }
    if (id_count == 0 && self->items->len < run->items) {
        line_file_damaged(file, file->size, error);
        return NULL;
    }
    return g_steal_pointer(&self);
}

void sample_index_free(sample_index *self) {
    if (!self)
        return;
    line_file_free(self->file);
    line_file_free(self->log);
    g_array_unref(self->items);
    g_array_unref(self->samples);
    g_free(self);
}

/* This reads the summary and not the index, which may hold only the items of `show --id`. Scores of
 * 0 and 1 fill only the outer bins of their distribution, and their mean is the last bin's share.
 */
bool sample_index_is_pass_or_fail(const sample_index *self) {
    if (!self->score || self->score->lower_is_better || self->score->has_no_direction)
        return false;
    size_t answered = 0;
    for (enum sample_status status = 0; status < SAMPLE_ERROR; status++)
        answered += self->run->counts[status];
    const json_t *bins = distribution_of(self->score);
    const double items = (double)self->run->items;
    const double lowest = json_number_value(json_at(bins, "counts.0"));
    const double highest = json_number_value(json_at(bins, "counts.-1"));
    return answered <= self->run->items && lowest + highest == items &&
           fabs(self->score->value - highest / items) < 1e-9;
}

void sample_index_judge_by_scores(sample_index *self) {
    for (size_t i = 0; i < self->items->len; i++) {
        const struct indexed_item *item = sample_index_item(self, i);
        const char **outcome =
            &g_array_index(self->samples, struct indexed_sample, item->first).outcome;
        if (item->count == 1 && item->score == 1)
            *outcome = g_intern_static_string("passed");
        else if (item->count == 1 && item->score == 0 && g_str_equal(*outcome, "scored"))
            *outcome = g_intern_static_string("wrong");
    }
}

static const value *fetch(const line_file *file, size_t offset, arena *memory, GError **error) {
    const value *line = line_file_parse(file, offset, memory, error);
    line_file_forget(file, offset, offset + line_file_line(file, offset).size);
    return line;
}

const char *sample_index_group(const sample_index *self, const struct indexed_item *item,
                               arena *memory) {
    const size_t offset = g_array_index(self->samples, struct indexed_sample, item->first).offset;
    const value *group = value_get(line_file_parse(self->file, offset, memory, NULL), "group");
    return group ? value_spell(memory, group).data : NULL;
}

const value *sample_index_line(sample_index *self, size_t sample, arena *memory, GError **error) {
    static const char *const from_log[][2] = {{"prompt", "sent"},
                                              {"sent_choices", "sent_choices"},
                                              {"sent_tools", "sent_tools"},
                                              {"sent_tool_choice", "sent_tool_choice"},
                                              {"sent_schema", "sent_schema"},
                                              {"output", "prediction"},
                                              {"output", "retrieved"},
                                              {"reasoning", "reasoning"},
                                              {"tool_calls", "tool_calls"}};
    const struct indexed_sample *at = &g_array_index(self->samples, struct indexed_sample, sample);
    const value *line = fetch(self->file, at->offset, memory, error);
    if (!line)
        return NULL;
    line = value_with(memory, line, "outcome",
                      value_new_text(memory, at->outcome, strlen(at->outcome)));
    const value *offset = value_member(value_get(line, "log"), 0);
    if (!value_is(offset, VALUE_INTEGER))
        return line;

    if (!self->log)
        self->log = line_file_open(self->run->run_dir, OUTPUTS_FILE, NEWEST_LINE_FORMAT, error);
    if (!self->log)
        return NULL;
    const value *logged = fetch(self->log, (size_t)offset->integer, memory, error);
    if (!logged)
        return NULL;
    if (!g_str_equal(value_spell(memory, value_get(logged, "id")).data,
                     value_spell(memory, value_get(line, "id")).data)) {
        line_file_damaged(self->file, at->offset, error);
        return NULL;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(from_log); i++) {
        const value *member = value_get(logged, from_log[i][1]);
        bool is_other_turn = value_get(line, "turns") && !g_str_has_prefix(from_log[i][1], "sent");
        if (member && !is_other_turn && !value_get(line, from_log[i][0]))
            line = value_with(memory, line, from_log[i][0], member);
    }
    return line;
}
