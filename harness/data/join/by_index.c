/* Files held in memory, with each item's records found through an index of their ids. */
#include "base/limits.h"
#include "data/formats/format.h"
#include "data/join/join.h"
#include "data/record_store.h"

enum { CHUNK_ROWS = 1024, CHUNK_BYTES = 64 << 10, UNSIZED_BYTES = 2 << 10 };

struct member {
    record_store *store;
    const struct stored_record **of_item; /* the first record of each, or NULL */
};

struct index_source {
    struct row_source source;
    const join *join;
    size_t items;
    atomic_size_t taken;
    struct member members[];
};

struct item_range {
    size_t first, end;
};

static bool load_member(struct index_source *index, size_t file, GError **error) {
    const join *self = index->join;
    struct store_request request = {self->files[file], .jobs = self->request.jobs};
    record_store *store = index->members[file].store = record_store_new();
    if (!record_store_add(store, &request, error))
        return false;
    if (!record_store_count(store))
        return bad_input(error, "%s has no filter chain '%s'", self->request.outputs,
                         self->request.filter);
    return (file == 0 && self->samples) ||
           record_store_check_unique(
               store,
               file ? "give each reference an id of its own, and several of one item as a list"
                    : REPEATED_ID_ADVICE,
               error);
}

/* Sets *item to that which a record's id names, or to SIZE_MAX for one that may be left out. */
static bool find_item(const struct index_source *index, size_t file,
                      const struct stored_record *record, size_t *item, GError **error) {
    const join *self = index->join;
    const record_store *leader = index->members[self->leader].store;
    bool by_id = join_is_by_id(self, file) && !record->file->ids_are_positions;
    if (by_id ? record_store_find(leader, record->id, item)
              : id_as_position(record->id, record_store_count(leader), item))
        return true;
    *item = SIZE_MAX;
    const char *references = self->files[self->leader]->reader->input.name;
    if (!by_id)
        return fail_at(stored_place(record), error, "%s has no row with the id or position '%s'",
                       references, record->id);
    return record->file->reader->format->spare_outputs ||
           fail_at(stored_place(record), error, "no row of %s has the id '%s' (its first has '%s')",
                   references, record->id, record_store_at(leader, 0)->id);
}

static bool match_member(struct index_source *index, size_t file, GError **error) {
    const join *self = index->join;
    struct member *member = &index->members[file];
    size_t count = record_store_count(member->store);
    size_t listed = record_store_count(index->members[self->leader].store);
    bool tool_ids = file != self->leader && self->files[file]->tool_fields & TM_ROLE(FIELD_ID);
    bool in_order = !join_is_by_id(self, file) && !tool_ids;
    if (in_order && count != listed &&
        (!self->request.limit || MIN(count, listed) < self->request.limit))
        return join_fail_unequal(self, file, count, listed, error);
    member->of_item = g_new0(const struct stored_record *, listed);
    for (size_t i = 0, item = 0; i < count; item = ++i) {
        const struct stored_record *record = record_store_at(member->store, i);
        if (!in_order && !find_item(index, file, record, &item, error))
            return false;
        if (item < listed)
            member->of_item[item] = record;
    }
    return true;
}

static bool take_items(struct row_source *source, void **chunk, GError **error) {
    (void)error;
    struct index_source *index = (struct index_source *)source;
    struct item_range range = {index->taken, index->taken};
    for (size_t rows = 0, bytes = 0;
         range.end < index->items && rows < CHUNK_ROWS && bytes < CHUNK_BYTES; range.end++, rows++)
        for (const struct stored_record *record = index->members[0].of_item[range.end]; record;
             record = record->next)
            bytes += record->file->reader->format->spare_outputs ? UNSIZED_BYTES
                                                                 : record->raw->text.size;
    index->taken = range.end;
    *chunk = range.end > range.first ? g_memdup2(&range, sizeof range) : NULL;
    return true;
}

static bool read_references(const struct index_source *index, size_t item, struct row *row,
                            GError **error) {
    const join *self = index->join;
    for (size_t file = 1; file < self->count; file++) {
        const struct stored_record *record = index->members[file].of_item[item];
        if (!record)
            return fail_at(row->item_place, error, "%s has no row with this id",
                           self->files[file]->reader->input.name);
        struct row cells = {0};
        bool sound = row_file_fill(record->file, record->raw, self->supplied[file], &cells, error);
        if (sound)
            join_move_cells(self, file, &cells, row);
        row_clear(&cells);
        if (!sound)
            return false;
    }
    return true;
}

static bool read_outputs(const struct stored_record *record, GArray *rows, GError **error) {
    size_t first = rows->len;
    if (!record)
        rows_extend(rows, 1)->missing = true;
    for (; record; record = record->next) {
        if (!row_file_read(record->file, record->raw, ALL_FIELDS, rows, error))
            return false;
        if (rows->len - first > LIMIT_SAMPLES)
            return fail_at(stored_place(record), error,
                           "this item has more than the limit of %d samples", LIMIT_SAMPLES);
    }
    return true;
}

static bool load_item(const struct index_source *index, size_t item, GArray *rows, GError **error) {
    const join *self = index->join;
    struct row shared = {.item_place = stored_place(index->members[self->leader].of_item[item])};
    size_t first = rows->len;
    bool sound = read_references(index, item, &shared, error) &&
                 read_outputs(index->members[0].of_item[item], rows, error);
    for (size_t i = first; sound && i < rows->len; i++) {
        struct row *row = &g_array_index(rows, struct row, i);
        row->item = item;
        row->sample = i - first;
        row->item_place = self->leader ? shared.item_place : row->output_place;
        for (int field = 0; field < FIELD_COUNT; field++)
            if (shared.cells[field]) {
                json_decref(row->cells[field]);
                row->cells[field] = json_incref(shared.cells[field]);
            }
    }
    row_clear(&shared);
    return sound;
}

static bool load_items(struct row_source *source, void *chunk, GArray *rows, GError **error) {
    const struct item_range *range = chunk;
    for (size_t item = range->first; item < range->end; item++)
        if (!load_item((struct index_source *)source, item, rows, error))
            return false;
    return true;
}

static double fraction(struct row_source *source) {
    struct index_source *index = (struct index_source *)source;
    return (double)index->taken / (double)index->items;
}

static void free_source(struct row_source *source) {
    struct index_source *index = (struct index_source *)source;
    for (size_t file = 0; file < index->join->count; file++) {
        g_clear_pointer(&index->members[file].store, record_store_free);
        g_free((void *)index->members[file].of_item);
    }
    g_free(index);
}

struct row_source *join_by_index(join *self, GError **error) {
    struct index_source *index = g_malloc0(sizeof *index + self->count * sizeof *index->members);
    index->source = (struct row_source){join_fields(self), take_items, load_items, g_free,
                                        fraction,          free_source};
    index->join = self;
    bool sound = true;
    for (size_t file = 0; sound && file < self->count; file++)
        sound = load_member(index, file, error);
    for (size_t file = 0; sound && file < self->count; file++)
        sound = match_member(index, file, error);
    if (!sound) {
        free_source(&index->source);
        return NULL;
    }
    size_t listed = record_store_count(index->members[self->leader].store);
    index->items = self->request.limit ? MIN(listed, self->request.limit) : listed;
    return &index->source;
}
