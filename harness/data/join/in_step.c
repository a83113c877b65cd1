/* Files read side by side, a block of each at a time. */
#include "data/join/join.h"
#include "data/join/seen_ids.h"

struct step_source {
    struct row_source source;
    join *join;
    size_t taken;
    seen_ids *seen; /* NULL where no file has ids */
};

struct step_chunk {
    size_t first_item;
    size_t count;
    struct block *blocks[];
};

static void release_chunk(void *pointer) {
    struct step_chunk *chunk = pointer;
    for (size_t i = 0; i < chunk->count; i++)
        g_free(chunk->blocks[i]);
    g_free(chunk);
}

static bool fail_unaligned(join *self, GError **error) {
    self->unaligned = true;
    return bad_input(error, "the ids of %s are not in step", self->request.outputs);
}

static bool fail_unequal(const struct step_source *step, const struct step_chunk *chunk,
                         size_t file, GError **error) {
    join *self = step->join;
    if (self->may_retry && step->seen)
        return fail_unaligned(self, error);
    size_t rows = step->taken + chunk->blocks[file]->count;
    size_t leader_rows = step->taken + chunk->blocks[self->leader]->count;
    return reader_count_rest(self->files[file]->reader, &rows, error) &&
           reader_count_rest(self->files[self->leader]->reader, &leader_rows, error) &&
           join_fail_unequal(self, file, rows, leader_rows, error);
}

/* The first file with rows left sets the pace, so that empty lines at the end of one file count
 * only beside another's rows. */
static bool take_blocks(const join *self, size_t most, struct step_chunk *chunk, GError **error) {
    size_t rows = 0;
    for (size_t i = 0; i < self->count && !rows; i++) {
        chunk->blocks[i] = reader_take(self->files[i]->reader, most, error);
        if (!chunk->blocks[i])
            return false;
        rows = chunk->blocks[i]->count;
    }
    for (size_t i = 0; i < self->count && rows; i++) {
        if (chunk->blocks[i] && chunk->blocks[i]->count)
            continue;
        g_free(chunk->blocks[i]);
        chunk->blocks[i] = reader_take_exactly(self->files[i]->reader, rows, error);
        if (!chunk->blocks[i])
            return false;
    }
    return true;
}

static bool take_chunk(struct row_source *source, void **taken, GError **error) {
    struct step_source *step = (struct step_source *)source;
    const join *self = step->join;
    struct step_chunk *chunk = g_malloc0(sizeof *chunk + self->count * sizeof(struct block *));
    chunk->first_item = step->taken;
    chunk->count = self->count;
    size_t most = self->request.limit ? self->request.limit - step->taken : SIZE_MAX;
    bool sound = take_blocks(self, most, chunk, error);
    for (size_t i = 0; sound && i < self->count; i++)
        if (chunk->blocks[i]->count != chunk->blocks[self->leader]->count)
            sound = fail_unequal(step, chunk, i, error);
    if (sound && chunk->blocks[0]->count) {
        step->taken += chunk->blocks[0]->count;
        *taken = chunk;
    } else {
        *taken = NULL;
        release_chunk(chunk);
    }
    return sound;
}

static bool is_same_id(const json_t *first, const json_t *second) {
    if (json_equal(first, second))
        return true;
    g_autofree char *first_text = id_text(first);
    g_autofree char *second_text = id_text(second);
    return g_str_equal(first_text, second_text);
}

static bool add_references(join *self, size_t file, const struct raw_record *raw, struct row *row,
                           GError **error) {
    struct row cells = {0};
    bool sound = row_file_fill(self->files[file], raw, ALL_FIELDS, &cells, error);
    if (sound && row_file_has(self->files[self->leader], FIELD_ID) && cells.cells[FIELD_ID] &&
        row->cells[FIELD_ID] && !is_same_id(cells.cells[FIELD_ID], row->cells[FIELD_ID]))
        sound = fail_unaligned(self, error);
    if (sound)
        join_move_cells(self, file, &cells, row);
    if (!sound || cells.cells[FIELD_ID])
        row_clear(&cells);
    return sound;
}

static bool check_ids(const struct step_source *step, const struct row *rows, size_t count,
                      GError **error) {
    g_autofree guint64 *hashes = g_new(guint64, count);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *id = id_text(rows[i].cells[FIELD_ID]);
        hashes[i] = id_hash(id);
    }
    size_t repeat = seen_ids_add(step->seen, hashes, count);
    if (repeat == count)
        return true;
    if (step->join->may_retry)
        return fail_unaligned(step->join, error);
    g_autofree char *id = id_text(rows[repeat].cells[FIELD_ID]);
    return fail_at(rows[repeat].item_place, error, "the id '%s' is repeated; " REPEATED_ID_ADVICE,
                   id);
}

static bool load_chunk(struct row_source *source, void *taken, GArray *rows, GError **error) {
    const struct step_source *step = (struct step_source *)source;
    const struct step_chunk *chunk = taken;
    join *self = step->join;
    size_t count = chunk->blocks[0]->count;
    struct row *added = rows_extend(rows, count);
    for (size_t i = 0; i < count; i++) {
        const struct raw_record *raw = &chunk->blocks[0]->records[i];
        struct row *row = &added[i];
        row->item = chunk->first_item + i;
        row->output_place = reader_place(self->files[0]->reader, raw);
        row->item_place = reader_place(self->files[self->leader]->reader,
                                       &chunk->blocks[self->leader]->records[i]);
        if (!row_file_fill(self->files[0], raw, ALL_FIELDS, row, error))
            return false;
        for (size_t file = 1; file < self->count; file++)
            if (!add_references(self, file, &chunk->blocks[file]->records[i], row, error))
                return false;
    }
    return !step->seen || check_ids(step, added, count, error);
}

static double fraction(struct row_source *source) {
    return input_fraction(&((struct step_source *)source)->join->files[0]->reader->input);
}

static void free_source(struct row_source *source) {
    g_clear_pointer(&((struct step_source *)source)->seen, seen_ids_free);
    g_free(source);
}

struct row_source *join_in_step(join *self) {
    struct step_source *step = g_new0(struct step_source, 1);
    step->source = (struct row_source){join_fields(self), take_chunk, load_chunk,
                                       release_chunk,     fraction,   free_source};
    step->join = self;
    step->seen = step->source.fields & TM_ROLE(FIELD_ID) ? seen_ids_new() : NULL;
    return &step->source;
}
