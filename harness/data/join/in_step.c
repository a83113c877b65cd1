/*
 * Files read side by side. Whatever is in doubt here fails the pass, and the index then decides it
 * or words the error.
 */
#include "data/join/passes.h"

#include <pthread.h>

enum { WITNESSES = 16, SKETCH_BUCKETS = 256 };

/* A fixed-size sample of a set of values: the greatest hash that fell in each bucket. Two sets that
 * share a good part of their values all but surely agree in some bucket, whatever their order. */
typedef guint64 sketch[SKETCH_BUCKETS];

/* What some rows show of a clue. */
struct sighting {
    struct tally tally;
    sketch of_items, of_differing_rows; /* only for a clue with witnesses */
    /* Only for a clue to positions. A piece's first row counts as a rise. */
    struct id_series values;
    size_t rises, falls; /* from one row to the next */
};

/*
 * A clue that differs from its item's on the first rows is most likely unrelated, as a timestamp
 * is. Those rows' values are witnesses: if no item has any of them, the clue cannot match the rows.
 * It could still show that most of the later rows are for other items, and the sketches tell that.
 */
struct watched_clue {
    fingerprint witnesses[WITNESSES];
    size_t witness_count;
    struct sighting seen;
};

/* What a pass has seen of a partner. */
struct watch {
    struct watched_clue clues[MOST_CLUES];
    /* Of its ids, where the items have none. */
    fingerprint_set ids;
    struct id_parts first_id;
    struct id_series series;
    bool jumps; /* some number in the series is not the first's plus its row's position */
};

struct step {
    row_file *items;      /* NULL where the outputs hold them */
    pthread_mutex_t lock; /* for all that follows, which pieces add to as they are loaded */
    fingerprint_set item_ids;
    struct watch watches[]; /* one for each partner */
};

bool step_begin(join *self, GError **error) {
    size_t count = self->partner_count;
    struct step *step = self->step = g_malloc0(sizeof *step + count * sizeof *step->watches);
    pthread_mutex_init(&step->lock, NULL);
    step->items = self->request.set ? items_stream(self->request.set) : NULL;
    for (size_t i = 0; i < count; i++)
        if (!row_file_rewind(self->partners[i].file, error))
            return false;
    return !step->items || row_file_rewind(step->items, error);
}

void step_free(join *self) {
    struct step *step = g_steal_pointer(&self->step);
    if (!step)
        return;
    for (size_t i = 0; i < self->partner_count; i++)
        fingerprint_set_clear(&step->watches[i].ids);
    fingerprint_set_clear(&step->item_ids);
    pthread_mutex_destroy(&step->lock);
    g_free(step);
}

static bool fail_out_of_step(join *self, GError **error) {
    self->out_of_step = true;
    return bad_input(error, "%s is not in step with its items", self->partners->facts->name);
}

/* Takes the witnesses and the first id from a partner's first rows, before any piece is loaded. */
static bool start_watch(join *self, size_t which, const struct join_piece *piece, arena *memory,
                        GError **error) {
    const struct partner *partner = &self->partners[which];
    struct watch *watch = &self->step->watches[which];
    for (size_t i = 0; i < MIN(piece->count, WITNESSES); i++) {
        const struct raw_record *raw = &piece->cuts[which].records[i];
        const value *record = row_file_parse(partner->file, raw, memory, error);
        struct item item;
        if (!record || !items_parse(self->request.set, &piece->cuts[self->partner_count].records[i],
                                    i, memory, &item, error))
            return false;
        const value *id =
            partner->has_ids ? field_get(record, partner->facts->paths[FIELD_ID]) : NULL;
        if (id && !i)
            watch->first_id = id_split(id_text(id, memory));
        for (size_t k = 0; k < partner->clues.count; k++) {
            const struct clue *clue = &partner->clues.list[k];
            struct watched_clue *watched = &watch->clues[k];
            fingerprint own = fingerprint_of(value_at(record, clue->key), memory);
            if (own && clue_can_match(clue) && own != clue_of_item(clue, &item, memory))
                watched->witnesses[watched->witness_count++] = own;
        }
    }
    return true;
}

static row_file *file_at(const join *self, size_t which) {
    return which < self->partner_count ? self->partners[which].file : self->step->items;
}

static bool holds_task_items(const row_file *file) {
    return row_file_facts(file)->request.side == SIDE_ITEMS;
}

/* Cuts as many records from each file, at most `most`. The first file with rows left sets the pace,
 * so that the empty lines which end one file count only beside another's rows. */
static bool cut_round(join *self, size_t files, size_t most, size_t bytes, arena *memory,
                      struct cut *cuts, GError **error) {
    size_t pacer = 0;
    for (; pacer < files; pacer++) {
        if (!row_file_cut(file_at(self, pacer), memory, most, bytes, false, &cuts[pacer], error))
            return false;
        if (cuts[pacer].count)
            break;
    }
    for (size_t i = 0; pacer < files && i < files; i++) {
        row_file *file = file_at(self, i);
        if (i != pacer && !row_file_cut(file, memory, cuts[pacer].count, SIZE_MAX,
                                        !holds_task_items(file), &cuts[i], error))
            return false;
        if (cuts[i].count != cuts[pacer].count)
            return fail_out_of_step(self, error);
    }
    return true;
}

bool step_take(join *self, arena *memory, struct join_piece *piece, size_t *bytes, GError **error) {
    const struct join_request *request = &self->request;
    size_t files = self->partner_count + (self->step->items != NULL);
    size_t most =
        MIN(request->piece_samples, request->limit ? request->limit - piece->first : SIZE_MAX);
    piece->cuts = arena_new0(memory, struct cut, files);
    if (files == 1) {
        if (!row_file_cut(request->outputs, memory, most, request->piece_bytes, false, piece->cuts,
                          error))
            return false;
        piece->count = piece->cuts->count;
        *bytes = piece->cuts->bytes;
        return true;
    }

    /* Any of the files may hold the large records, so the piece grows in rounds. Each at most
     * quadruples it, and asks for no more records than would fit if they were like those so far. */
    struct cut *round = arena_new(memory, struct cut, files);
    for (size_t i = 0; i < files; i++)
        piece->cuts[i].records = arena_new(memory, struct raw_record, most);
    while (piece->count < most && *bytes < request->piece_bytes) {
        size_t room = request->piece_bytes - *bytes;
        size_t fitting = 1 + piece->count * room / MAX(*bytes, 1);
        size_t wanted = MIN(MIN(fitting, 1 + 3 * piece->count), most - piece->count);
        if (!cut_round(self, files, wanted, room, memory, round, error))
            return false;
        if (!round->count)
            break;
        for (size_t i = 0; i < files; i++) {
            memcpy(piece->cuts[i].records + piece->count, round[i].records,
                   round->count * sizeof *round->records);
            *bytes += round[i].bytes;
        }
        piece->count += round->count;
    }
    for (size_t i = 0; !piece->first && i < self->partner_count; i++)
        if (!start_watch(self, i, piece, memory, error))
            return false;
    return true;
}

static void sketch_add(sketch self, guint64 hash) {
    self[hash % SKETCH_BUCKETS] = MAX(self[hash % SKETCH_BUCKETS], hash);
}

/* Adds a piece to what has been seen of a clue. False where only the index can tell what it means.
 */
static bool watch_clue(struct step *step, const struct clue *clue, struct watched_clue *watched,
                       const struct rows *rows, const struct item *beside, size_t count,
                       arena *memory) {
    struct sighting part = {0}, *whole = &watched->seen;
    fingerprint previous = 0;
    for (size_t i = 0; i < count; i++) {
        const value *own = value_at(rows[i].list->record, clue->key);
        if (clue->item_key && !watched->witness_count &&
            value_equal(own, value_get(beside[i].row.record, clue->item_key)))
            continue;
        fingerprint of_row = fingerprint_of(own, memory);
        fingerprint of_item = clue_of_item(clue, &beside[i], memory);
        tally_add(&part.tally, of_row, of_item);
        if (!clue->item_key) {
            id_series_add(&part.values, of_row);
            part.rises += of_row > previous;
            part.falls += of_row < previous;
            previous = of_row;
        }
        if (!watched->witness_count)
            continue;
        for (size_t k = 0; k < watched->witness_count; k++)
            if (watched->witnesses[k] == of_item)
                return false;
        sketch_add(part.of_items, fingerprint_mix(of_item));
        if (of_row != of_item)
            sketch_add(part.of_differing_rows, fingerprint_mix(of_row));
    }
    pthread_mutex_lock(&step->lock);
    whole->tally.compared += part.tally.compared;
    whole->tally.differing += part.tally.differing;
    whole->tally.balance += part.tally.balance;
    id_series_add(&whole->values, part.values.lowest);
    id_series_add(&whole->values, part.values.highest);
    whole->rises += part.rises;
    whole->falls += part.falls;
    for (size_t k = 0; watched->witness_count && k < SKETCH_BUCKETS; k++) {
        sketch_add(whole->of_items, part.of_items[k]);
        sketch_add(whole->of_differing_rows, part.of_differing_rows[k]);
    }
    pthread_mutex_unlock(&step->lock);
    return !clue_can_match(clue) || watched->witness_count || !part.tally.differing;
}

/* After the last piece: whether the index might take a clue to show that rows are out of order. */
static bool casts_doubt(const struct clue *clue, const struct watched_clue *watched, size_t rows) {
    const struct sighting *seen = &watched->seen;
    /* Positions that go up with repeats, such as 0, 0, 1, 1, may be those of samples. */
    if (!clue->item_key && seen->tally.differing && !seen->falls && 2 * seen->rises >= rows &&
        seen->values.lowest >= fingerprint_of_number(clue->base) &&
        seen->values.highest < fingerprint_of_number(clue->base + rows))
        return true;
    for (size_t k = 0; k < SKETCH_BUCKETS; k++)
        if (seen->of_items[k] && seen->of_items[k] == seen->of_differing_rows[k])
            return true;
    /* A clue that is right on some rows is related, whatever its witnesses say. */
    const struct tally *tally = &seen->tally;
    bool mostly_wrong =
        tally->differing < tally->compared && 2 * tally->differing > tally->compared;
    return (watched->witness_count && mostly_wrong) || tally_is_reordering(tally);
}

/* Notes the ids of a partner whose items have none. False where one is repeated. */
static bool watch_ids(struct step *step, struct watch *watch, const struct rows *rows,
                      const struct join_piece *piece, arena *memory) {
    fingerprint *ids = arena_new(memory, fingerprint, piece->count);
    struct id_parts *parts = arena_new0(memory, struct id_parts, piece->count);
    for (size_t i = 0; i < piece->count; i++) {
        ids[i] = fingerprint_of(rows[i].list->fields[FIELD_ID], memory);
        if (watch->first_id.stem)
            parts[i] = id_split(id_text(rows[i].list->fields[FIELD_ID], memory));
    }
    pthread_mutex_lock(&step->lock);
    for (size_t i = 0; watch->first_id.stem && i < piece->count; i++)
        if (parts[i].stem == watch->first_id.stem) {
            id_series_add(&watch->series, parts[i].number);
            watch->jumps |= parts[i].number != watch->first_id.number + piece->first + i;
        }
    bool distinct = fingerprint_set_add_all(&watch->ids, ids, piece->count);
    pthread_mutex_unlock(&step->lock);
    return distinct;
}

struct item *step_read_items(join *self, struct join_piece *piece, arena *memory, GError **error) {
    struct step *step = self->step;
    const struct raw_record *raws = piece->cuts[self->partner_count].records;
    struct item *list = arena_new(memory, struct item, piece->count);
    for (size_t i = 0; i < piece->count; i++)
        if (!items_parse(self->request.set, &raws[i], piece->first + i, memory, &list[i], error))
            return NULL;
    if (!self->items_have_ids)
        return list;
    piece->item_ids = arena_new(memory, fingerprint, piece->count);
    for (size_t i = 0; i < piece->count; i++)
        piece->item_ids[i] = fingerprint_of_id(list[i].id);
    pthread_mutex_lock(&step->lock);
    bool distinct = fingerprint_set_add_all(&step->item_ids, piece->item_ids, piece->count);
    pthread_mutex_unlock(&step->lock);
    if (distinct)
        return list;
    fail_out_of_step(self, error);
    return NULL;
}

struct rows *step_read_rows(join *self, size_t which, const struct join_piece *piece,
                            const struct item *beside, arena *memory, GError **error) {
    const struct partner *partner = &self->partners[which];
    struct watch *watch = &self->step->watches[which];
    struct rows *rows = arena_new(memory, struct rows, piece->count);
    for (size_t i = 0; i < piece->count; i++)
        if (!row_file_read(partner->file, &piece->cuts[which].records[i], memory, &rows[i], error))
            return NULL;

    bool in_step = true;
    if (partner->has_ids && !piece->item_ids)
        in_step = watch_ids(self->step, watch, rows, piece, memory);
    for (size_t i = 0; in_step && partner->has_ids && piece->item_ids && i < piece->count; i++)
        in_step = fingerprint_of(rows[i].list->fields[FIELD_ID], memory) == piece->item_ids[i];
    for (size_t k = 0; in_step && k < partner->clues.count; k++)
        in_step = watch_clue(self->step, &partner->clues.list[k], &watch->clues[k], rows, beside,
                             piece->count, memory);
    if (in_step)
        return rows;
    fail_out_of_step(self, error);
    return NULL;
}

/* A task's outputs may stop at the limit, but never outnumber its items. */
static bool check_beyond_limit(join *self, GError **error) {
    g_auto(arena) memory = {0};
    for (struct cut outputs, beside;; arena_empty(&memory)) {
        if (!row_file_cut(self->request.outputs, &memory, self->request.piece_samples,
                          self->request.piece_bytes, false, &outputs, error))
            return false;
        if (!outputs.count)
            return true;
        for (size_t left = outputs.count; left; left -= beside.count) {
            arena_empty(&memory);
            if (!row_file_cut(self->step->items, &memory, left, self->request.piece_bytes, false,
                              &beside, error))
                return false;
            if (!beside.count)
                return fail_out_of_step(self, error);
        }
    }
}

bool step_end(join *self, GError **error) {
    const struct step *step = self->step;
    for (size_t which = 0; which < self->partner_count; which++) {
        const struct watch *watch = &step->watches[which];
        /* The index would place rows by such ids, or refuse them for being out of order. */
        bool may_be_positions = watch->first_id.is_number && watch->series.highest <= self->taken;
        if (watch->jumps && (may_be_positions || id_series_is_counting(&watch->series)))
            return fail_out_of_step(self, error);
        for (size_t k = 0; k < self->partners[which].clues.count; k++)
            if (casts_doubt(&self->partners[which].clues.list[k], &watch->clues[k], self->taken))
                return fail_out_of_step(self, error);
    }
    return !self->request.limit || !step->items || !holds_task_items(step->items) ||
           check_beyond_limit(self, error);
}
