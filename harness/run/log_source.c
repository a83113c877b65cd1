#include "run/log_source.h"

#include "run/format_1.h"

/* What a reply that has not come is taken to weigh. */
enum { LIKELY_REPLY_BYTES = 2048 };

struct piece {
    size_t first, end; /* within the chosen items */
    GString *copied;   /* its lines for `copy` */
};

static size_t position_at(const struct log_source *self, size_t place) {
    return g_array_index(self->chosen, size_t, place);
}

static size_t samples_of(const struct log_source *self, size_t position) {
    return self->samples ? self->samples : MAX(output_index_item(self->index, position).samples, 1);
}

static bool take(struct source *source, struct chunk *chunk, GError **error G_GNUC_UNUSED) {
    struct log_source *self = (struct log_source *)source;
    bool slow = plan_is_slow(self->plan);
    size_t most_bytes = slow ? SLOW_CHUNK_BYTES : CHUNK_BYTES;
    size_t most_samples = slow ? SLOW_CHUNK_SAMPLES : CHUNK_SAMPLES;
    size_t first = (size_t)g_atomic_int_get(&self->taken), end = first, samples = 0;
    chunk->bytes = 0;
    for (; end < self->chosen->len && samples < most_samples && chunk->bytes < most_bytes; end++) {
        size_t position = position_at(self, end), count = samples_of(self, position);
        samples += count;
        chunk->bytes += self->arriving ? count * LIKELY_REPLY_BYTES
                                       : output_index_item(self->index, position).bytes;
    }
    g_atomic_int_set(&self->taken, (gint)end);
    chunk->piece = NULL;
    if (end > first) {
        struct piece *piece = chunk->piece = arena_new(&chunk->memory, struct piece, 1);
        *piece = (struct piece){first, end, self->copy ? g_string_new(NULL) : NULL};
    }
    return true;
}

static bool load_sample(struct log_source *self, struct piece *piece, struct sample *sample,
                        arena *memory, GError **error) {
    const struct item *item = sample->item;
    if (output_index_sample(self->index, item->position, sample->number) == OUTPUT_LACKING)
        return true;
    size_t count = 0;
    const struct log_place *places =
        output_index_places(self->index, item->position, sample->number, memory, &count);
    struct log_line *lines = arena_new(memory, struct log_line, count);
    for (size_t i = 0; i < count; i++)
        if (!output_log_read(self->log, places[i], memory, &lines[i], error))
            return false;
    first_release_mend_reply(self->record, lines, memory);
    for (size_t i = 0; piece->copied && i < count; i++) {
        size_t start = piece->copied->len;
        lines[i].id = item_name(item, memory);
        lines[i].item_digest = item->digest;
        log_line_append(piece->copied, &lines[i]);
        lines[i].place = (struct log_place){(gint64)start, piece->copied->len - start};
    }
    sample->transcript = transcript_from_lines(lines, count, self->file, memory);
    sample->transcript.reply = endings_read(&self->endings, sample->transcript.reply, memory);
    return true;
}

static bool load(struct source *source, struct chunk *chunk, GError **error) {
    struct log_source *self = (struct log_source *)source;
    struct piece *piece = chunk->piece;
    /* Waiting for the last item first spares the client a wake-up for each reply. */
    chunk->count = 0;
    for (size_t place = piece->end; place-- > piece->first;) {
        size_t position = position_at(self, place), samples = samples_of(self, position);
        if (!output_index_await(self->index, position, samples))
            return fail(error, STATUS_INCOMPLETE, "the run has stopped");
        chunk->count += samples;
    }
    struct sample *next = chunk->samples = arena_new0(&chunk->memory, struct sample, chunk->count);
    for (size_t place = piece->first; place < piece->end; place++) {
        struct item *item = arena_new(&chunk->memory, struct item, 1);
        if (!items_read(self->plan->set, position_at(self, place), &chunk->memory, item, error))
            return false;
        size_t samples = samples_of(self, item->position);
        for (size_t number = 0; number < samples; number++, next++) {
            *next = (struct sample){item, number};
            if (!load_sample(self, piece, next, &chunk->memory, error))
                return false;
        }
    }
    return true;
}

static bool commit(struct source *source, struct chunk *chunk, GError **error) {
    const struct log_source *self = (struct log_source *)source;
    const struct piece *piece = chunk->piece;
    gint64 start = (gint64)new_file_size(self->copy);
    for (size_t i = 0; i < chunk->count; i++)
        chunk->samples[i].transcript.stored.offset += start;
    return new_file_write(self->copy, piece->copied->str, piece->copied->len, error);
}

static void release(struct source *source G_GNUC_UNUSED, struct chunk *chunk) {
    struct piece *piece = chunk->piece;
    if (piece && piece->copied)
        g_string_free(g_steal_pointer(&piece->copied), true);
}

static double fraction(struct source *source) {
    struct log_source *self = (struct log_source *)source;
    return (double)g_atomic_int_get(&self->taken) / self->chosen->len;
}

static bool end(struct source *source, GError **error G_GNUC_UNUSED) {
    endings_report(&((struct log_source *)source)->endings);
    return true;
}

struct source *log_source_start(struct log_source *self, field_set fields) {
    self->source = (struct source){.fields = fields | items_fields(self->plan->set),
                                   .take = take,
                                   .load = load,
                                   .commit = self->copy ? commit : NULL,
                                   .release = release,
                                   .fraction = fraction,
                                   .end = end};
    return &self->source;
}
