/* An entry's log as a row source. */
#include "run/run.h"
#include "task/choices.h"

/* A chunk is large enough to keep every sandbox busy past a slow sample. */
enum { CHUNK_ITEMS = 256, CHUNK_ROWS = 2048 };

struct log_rows {
    struct row_source source;
    const entry *entry;
    gint taken;
};

struct span {
    size_t first, end; /* within the chosen items */
};

static size_t item_at(const entry *self, size_t position) {
    return g_array_index(self->chosen, size_t, position);
}

static size_t samples_of(const entry *self, size_t item) {
    return self->samples ? self->samples : MAX(output_log_samples(self->log, item), 1);
}

static bool take_span(struct row_source *source, void **chunk, GError **error) {
    (void)error;
    struct log_rows *rows = (struct log_rows *)source;
    const entry *self = rows->entry;
    struct span span = {(size_t)g_atomic_int_get(&rows->taken)};
    size_t last = MIN(self->chosen->len, span.first + CHUNK_ITEMS);
    span.end = span.first;
    for (size_t count = 0; span.end < last && count < CHUNK_ROWS; span.end++)
        count += samples_of(self, item_at(self, span.end));
    g_atomic_int_set(&rows->taken, (gint)span.end);
    *chunk = span.end > span.first ? g_memdup2(&span, sizeof span) : NULL;
    return true;
}

static bool fill_from_log(output_log *log, field_set wanted, struct row *row, GError **error) {
    g_autoptr(json_t) fields = NULL;
    if (!output_log_get(log, row->item, row->sample, &fields, error))
        return false;
    row->missing = !fields;
    row->output_place.line += (size_t)json_integer_value(json_object_get(fields, "line"));
    for (int field = 0; field < FIELD_COUNT; field++)
        if ((wanted & TM_ROLE(field)) && !row->cells[field])
            row->cells[field] = json_incref(json_object_get(fields, field_name(field)));
    return true;
}

static void set_letter(json_t **cell, size_t choice) {
    json_decref(*cell);
    *cell = choice_letter(choice);
}

/* Sets the row's choices, and spells the right one, and one predicted by its index, as letters. */
static bool fill_choices(const task *self, const json_t *record, struct row *row, GError **error) {
    size_t right = 0;
    json_decref(row->cells[TM_CHOICES]);
    row->cells[TM_CHOICES] = choices_of(self, record, error);
    if (!row->cells[TM_CHOICES] ||
        !choices_find(row->cells[TM_CHOICES], row->cells[TM_REFERENCE], &right, error))
        return row_locate(row, TM_CHOICES, error);
    set_letter(&row->cells[TM_REFERENCE], right);
    size_t chosen = 0;
    if (json_is_number(row->cells[TM_PREDICTION]) &&
        choices_find(row->cells[TM_CHOICES], row->cells[TM_PREDICTION], &chosen, NULL))
        set_letter(&row->cells[TM_PREDICTION], chosen);
    return true;
}

static bool fill_row(const entry *self, const json_t *record, struct row *row, GError **error) {
    const task *loaded = self->plan->task;
    const field_set of_judge = TM_ROLE(TM_SCORE) | TM_ROLE(FIELD_ERROR);
    if (!fill_from_log(self->log, self->judged ? ~TM_ROLE(TM_SCORE) : ~0U, row, error))
        return false;
    bool has_output = !row->missing && !row->cells[FIELD_ERROR];
    if (self->judged && has_output && !fill_from_log(self->judged, of_judge, row, error))
        return false;
    if (row->output_place.line > 0)
        row->output_place.path = json_text_at(self->folder->record, "file");
    items_fill_row(self->plan->set, row->item, record, row);
    return !json_object_get(loaded->spec, "choices") || fill_choices(loaded, record, row, error);
}

static bool load_span(struct row_source *source, void *chunk, GArray *rows, GError **error) {
    const entry *self = ((struct log_rows *)source)->entry;
    const struct span *span = chunk;
    /* Sleeping until the last item is in spares the client a wake-up for each reply. */
    size_t last = item_at(self, span->end - 1);
    output_log_await(self->log, last, samples_of(self, last));
    for (size_t position = span->first; position < span->end; position++) {
        size_t item = item_at(self, position);
        size_t samples = samples_of(self, item);
        g_autoptr(json_t) record = items_record(self->plan->set, item);
        output_log_await(self->log, item, samples);
        for (size_t sample = 0; sample < samples; sample++) {
            struct row row = {.item = item, .sample = sample};
            bool filled = fill_row(self, record, &row, error);
            g_array_append_val(rows, row);
            if (!filled)
                return false;
        }
    }
    return true;
}

static double fraction_taken(struct row_source *source) {
    struct log_rows *rows = (struct log_rows *)source;
    return (double)g_atomic_int_get(&rows->taken) / rows->entry->chosen->len;
}

static void free_rows(struct row_source *source) {
    g_free(source);
}

struct row_source *entry_rows(const entry *self) {
    const plan *planned = self->plan;
    field_set fields = items_fields(planned->set) |
                       (self->asked ? self->asked : output_log_fields(self->log)) |
                       (planned->judge ? TM_ROLE(TM_SCORE) : 0) |
                       (json_at(planned->task->spec, "choices") ? TM_ROLE(TM_CHOICES) : 0);
    struct log_rows *rows = g_new(struct log_rows, 1);
    *rows =
        (struct log_rows){{fields, take_span, load_span, g_free, fraction_taken, free_rows}, self};
    return &rows->source;
}
