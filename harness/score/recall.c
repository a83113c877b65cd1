#include "score/recall.h"

#include "base/limits.h"
#include "base/terminal.h"
#include "data/fingerprint.h"
#include "store/mark_file.h"

/* Of one scorer; zeroed where its marks are not kept. */
struct shelf {
    stored_marks *earlier;
    new_file *draft;
    gint reused;
};

struct fault_note {
    gint64 key; /* first, for the table */
    struct mark mark;
};

struct recall {
    const scheme *rules;
    GString *lines;
    GHashTable *faults; /* struct fault_note; NULL unless they are remembered */
    const recall *first;
    arena memory; /* holds the faults */
    struct shelf shelves[];
};

recall *recall_new(const scheme *rules, const char *folder, const GPtrArray *earlier,
                   GError **error) {
    g_autoptr(recall) self = g_malloc0(sizeof(recall) + rules->scorers->len * sizeof(struct shelf));
    self->rules = rules;
    self->lines = g_string_new(NULL);
    for (size_t i = 0; i < rules->scorers->len; i++) {
        const struct scorer *each = scheme_scorer(rules, i);
        json_t *conditions =
            each->state && each->kind->conditions ? each->kind->conditions(each->state) : NULL;
        if (!conditions)
            continue;
        g_autoptr(json_t) all = json_pack("[ssoo]", tm_version(), each->kind->name,
                                          each->kind->describe(each->state), conditions);
        g_autofree char *digest = json_digest(all);
        self->shelves[i].earlier =
            stored_marks_open(earlier, digest, each->kind->adopt_files, each->state);
        if (!(self->shelves[i].draft = mark_file_draft(folder, digest, error)))
            return NULL;
    }
    return g_steal_pointer(&self);
}

void recall_free(recall *self) {
    for (size_t i = 0; i < self->rules->scorers->len; i++) {
        g_clear_pointer(&self->shelves[i].earlier, stored_marks_free);
        g_clear_pointer(&self->shelves[i].draft, new_file_free);
    }
    g_string_free(self->lines, true);
    g_clear_pointer(&self->faults, g_hash_table_unref);
    arena_release(&self->memory);
    g_free(self);
}

/* ---- Faults --------------------------------------------------------------------------------- */

void recall_remember_faults(recall *self) {
    self->faults = g_hash_table_new(g_int64_hash, g_int64_equal);
}

void recall_repeat_faults(recall *self, const recall *first) {
    self->first = first;
}

static gint64 fault_key(const recall *self, size_t scorer, const struct sample *sample) {
    size_t place = sample->item->position * LIMIT_SAMPLES + sample->number;
    return (gint64)(place * self->rules->scorers->len + scorer);
}

static const char *keep_text(recall *self, const char *text) {
    return text ? arena_copy(&self->memory, text, strlen(text)) : NULL;
}

static void note_fault(recall *self, size_t scorer, const struct sample *sample) {
    const struct mark *mark = &sample->marks[scorer];
    struct fault_note *note = arena_new(&self->memory, struct fault_note, 1);
    *note = (struct fault_note){fault_key(self, scorer, sample),
                                {.verdict = keep_text(self, mark->verdict),
                                 .detail = keep_text(self, mark->detail),
                                 .error = keep_text(self, mark->error)}};
    g_hash_table_add(self->faults, note);
}

/* Fills the marks that failed in the first pass, and moves the rest to the front. */
static size_t repeat_faults(const recall *self, size_t scorer, struct marking *batch,
                            size_t count) {
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        gint64 key = fault_key(self, scorer, batch[i].sample);
        const struct fault_note *note = g_hash_table_lookup(self->first->faults, &key);
        if (note)
            *batch[i].mark = note->mark;
        else
            batch[left++] = batch[i];
    }
    return left;
}

/* ---- Marks ---------------------------------------------------------------------------------- */

static guint64 add_bits(guint64 key, guint64 bits) {
    return fingerprint_mix(key + 1) ^ bits;
}

/* Unlike an item's digest, this tells 5 from "5" and a list from its lines, as a scorer can. */
// NOLINTNEXTLINE(misc-no-recursion): values are only so deep
static guint64 add_value(guint64 key, const value *self) {
    if (!self)
        return add_bits(key, 0);
    key = add_bits(key, self->kind + 1);
    if (self->kind == VALUE_TEXT || self->kind == VALUE_BIG_INTEGER)
        return add_bits(key, fingerprint_of_bytes(self->text, self->size));
    if (self->kind == VALUE_INTEGER || self->kind == VALUE_REAL)
        return add_bits(key, (guint64)self->integer);
    if (self->kind < VALUE_LIST)
        return add_bits(key, self->kind == VALUE_FLAG && self->flag);
    for (size_t i = 0; i < self->size; i++) {
        if (self->kind == VALUE_MAP)
            key = add_bits(key, fingerprint_of_bytes(self->keys[i], strlen(self->keys[i])));
        key = add_value(key, &self->members[i]);
    }
    return add_bits(key, self->size);
}

static guint64 key_of(guint64 item, const struct marking *marking) {
    const struct transcript *transcript = &marking->sample->transcript;
    guint64 key = add_value(add_value(item, marking->answer), marking->reference);
    key = add_value(add_value(key, transcript->sent), transcript->tool_calls);
    for (field_set fields = OUTPUT_FIELDS; fields; fields &= fields - 1)
        key = add_value(key, transcript->reply->fields[first_field(fields)]);
    return fingerprint_mix(key) | 1;
}

size_t recall_marks(recall *self, size_t scorer, struct marking *batch, size_t count,
                    arena *memory) {
    struct shelf *shelf = &self->shelves[scorer];
    if (self->first)
        count = repeat_faults(self, scorer, batch, count);
    if (!shelf->draft)
        return count;
    size_t left = 0;
    const struct item *item = NULL;
    guint64 of_item = 0;
    for (size_t i = 0; i < count; i++) {
        if (item != batch[i].sample->item) {
            item = batch[i].sample->item;
            of_item = add_value(0, item->row.record);
        }
        batch[i].mark->key = key_of(of_item, &batch[i]);
        if (!stored_marks_find(shelf->earlier, batch[i].mark, memory))
            batch[left++] = batch[i];
    }
    g_atomic_int_add(&shelf->reused, (gint)(count - left));
    return left;
}

bool recall_keep(recall *self, const struct chunk *chunk, GError **error) {
    for (size_t i = 0; i < self->rules->scorers->len; i++) {
        new_file *draft = self->shelves[i].draft;
        for (size_t k = 0; self->faults && k < chunk->count; k++)
            if (chunk->samples[k].marks[i].error)
                note_fault(self, i, &chunk->samples[k]);
        g_string_truncate(self->lines, 0);
        for (size_t k = 0; draft && k < chunk->count; k++) {
            const struct mark *mark = &chunk->samples[k].marks[i];
            if (mark->key && !mark->error)
                mark_file_append(self->lines, mark);
        }
        if (draft && !new_file_write(draft, self->lines->str, self->lines->len, error))
            return false;
    }
    return true;
}

bool recall_commit(recall *self, bool quiet, GError **error) {
    for (size_t i = 0; i < self->rules->scorers->len; i++) {
        const struct shelf *shelf = &self->shelves[i];
        const struct scorer *each = scheme_scorer(self->rules, i);
        const json_t *files =
            shelf->draft && each->kind->files_read ? each->kind->files_read(each->state) : NULL;
        if (shelf->draft && !mark_file_commit(shelf->draft, files, error))
            return false;
        if (shelf->reused && !quiet)
            warn("%s: reused %d stored mark%s", each->spec.name, shelf->reused,
                 PLURAL(shelf->reused));
    }
    return true;
}
