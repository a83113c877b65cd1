#include "run/join_source.h"

#include "run/saved_turns.h"
#include "run/slice.h"
#include "run/spellings.h"

struct piece {
    struct join_piece *cut;
    struct joined *items;
    size_t count;
    GString *log_lines;
};

static bool take(struct source *source, struct chunk *chunk, GError **error) {
    struct join_piece *cut = NULL;
    if (!join_take(((struct join_source *)source)->files, &chunk->memory, &cut, &chunk->bytes,
                   error))
        return false;
    if (cut) {
        struct piece *piece = chunk->piece = arena_new(&chunk->memory, struct piece, 1);
        *piece = (struct piece){cut};
    }
    return true;
}

/* The lines are made on any thread, and only written in turn. */
static void make_log_lines(struct chunk *chunk) {
    struct piece *piece = chunk->piece;
    GString *lines = piece->log_lines = g_string_sized_new(chunk->bytes / 2);
    for (struct sample *sample = chunk->samples; sample < chunk->samples + chunk->count; sample++) {
        size_t start = lines->len;
        if (sample->transcript.reply)
            transcript_append_saved(lines, sample->item, sample->number, &sample->transcript,
                                    &chunk->memory);
        sample->transcript.stored = (struct log_place){(gint64)start, lines->len - start};
    }
}

/* Leaves only the slice's items in a piece, and gives the place in the slice of the first. */
static size_t keep_slice(const GArray *slice, struct piece *piece) {
    size_t kept = 0, last = 0;
    for (size_t i = 0, place; i < piece->count; i++) {
        if (slice_find(slice, piece->items[i].item->position, &place)) {
            piece->items[kept++] = piece->items[i];
            last = place;
        }
    }
    piece->count = kept;
    return last + 1 - kept;
}

static bool load(struct source *source, struct chunk *chunk, GError **error) {
    struct join_source *self = (struct join_source *)source;
    struct piece *piece = chunk->piece;
    if (!join_load(self->files, piece->cut, &chunk->memory, &piece->items, &piece->count, error))
        return false;
    size_t place = self->slice    ? keep_slice(self->slice, piece)
                   : piece->count ? piece->items->item->position
                                  : 0;
    for (size_t i = 0; task_converses(self->rules->task) && i < piece->count; i++)
        if (!saved_turns_settle(self->rules->task, &piece->items[i], &chunk->memory, error))
            return false;
    size_t most = 0;
    for (size_t i = 0; i < piece->count; i++)
        most += MAX(piece->items[i].count, 1);
    chunk->samples = arena_new0(&chunk->memory, struct sample, most);
    struct shard shard = self->selection.shard;
    bool has_keys = scheme_reads_keys(self->rules, source->fields);
    for (const struct joined *each = piece->items; each < piece->items + piece->count; each++) {
        if (shard.count && place++ % shard.count != shard.index)
            continue;
        for (size_t number = 0; number < MAX(each->count, 1); number++) {
            struct sample *sample = &chunk->samples[chunk->count++];
            sample->item = each->item;
            sample->number = number;
            if (each->count)
                sample->transcript =
                    transcript_of_row(each->outputs, each->count, number, &chunk->memory);
            if (has_keys)
                sample->transcript.reply = spellings_settle(self->rules, sample, &chunk->memory);
        }
    }
    if (self->log)
        make_log_lines(chunk);
    for (size_t i = 0; i < chunk->count; i++) {
        struct transcript *each = &chunk->samples[i].transcript;
        if (each->reply && each->reply->fields[FIELD_FINISH_REASON])
            each->reply = endings_read(&self->endings, each->reply, &chunk->memory);
    }
    return true;
}

static bool commit(struct source *source, struct chunk *chunk, GError **error) {
    struct join_source *self = (struct join_source *)source;
    const struct piece *piece = chunk->piece;
    for (size_t i = 0; i < piece->count; i++)
        items_sum_add(&self->sum, piece->items[i].item->digest);
    for (size_t i = 0; i < chunk->count; i++)
        chunk->samples[i].transcript.stored.offset += self->log_size;
    self->log_size += (gint64)piece->log_lines->len;
    return new_file_write(self->log, piece->log_lines->str, piece->log_lines->len, error);
}

static void release(struct source *source G_GNUC_UNUSED, struct chunk *chunk) {
    const struct piece *piece = chunk->piece;
    if (piece->log_lines)
        g_string_free(piece->log_lines, TRUE);
}

static double fraction(struct source *source) {
    return join_fraction(((struct join_source *)source)->files);
}

static bool end(struct source *source, GError **error) {
    const struct join_source *self = (struct join_source *)source;
    if (!join_end(self->files, error))
        return false;
    endings_report(&self->endings);
    return !self->log || selection_check(self->selection, self->sum.count, error);
}

struct join_source join_source(join *files, const scheme *rules, struct selection selection,
                               const GArray *slice, new_file *log) {
    struct source source = {join_fields(files), take, load, log ? commit : NULL, release,
                            fraction,           end};
    return (struct join_source){source, files, rules, selection, slice, log};
}
