#include "data/record_store.h"

#include "data/parallel_read.h"

record_store *record_store_new(void) {
    enum { ID_BYTES = 4096 };
    record_store *store = g_new(record_store, 1);
    store->firsts = g_ptr_array_new();
    store->positions = g_hash_table_new(g_str_hash, g_str_equal);
    store->owned = g_ptr_array_new_with_free_func(g_free);
    store->ids = g_string_chunk_new(ID_BYTES);
    return store;
}

void record_store_free(record_store *store) {
    g_ptr_array_unref(store->firsts);
    g_hash_table_unref(store->positions);
    g_ptr_array_unref(store->owned);
    g_string_chunk_free(store->ids);
    g_free(store);
}

struct loading {
    record_store *store;
    const struct store_request *request;
};

static bool read_record(const struct store_request *request, struct stored_record *stored,
                        GArray *rows, GError **error) {
    const row_file *file = request->file;
    if (!request->digest)
        return row_file_read(file, stored->raw, TM_ROLE(FIELD_ID), rows, error);
    g_autoptr(json_t) record = reader_parse(file->reader, stored->raw, error);
    if (!record)
        return false;
    stored->digest = request->digest(record);
    struct place place = stored_place(stored);
    return row_file_fill_from(file, record, place, ALL_FIELDS, rows_add(rows, place), error);
}

/* Notes a stored record for each raw one. A row's `item` says which of them it came from. */
static bool parse_block(void *context, struct parsed_block *parsed, GError **error) {
    const struct store_request *request = ((const struct loading *)context)->request;
    struct stored_record *records = parsed->notes =
        g_new(struct stored_record, parsed->block->count);
    for (size_t i = 0; i < parsed->block->count; i++) {
        guint first = parsed->rows->len;
        records[i] = (struct stored_record){request->file, &parsed->block->records[i]};
        if (!read_record(request, &records[i], parsed->rows, error))
            return false;
        if (parsed->rows->len > first) {
            g_array_set_size(parsed->rows, first + 1);
            g_array_index(parsed->rows, struct row, first).item = i;
        }
    }
    return true;
}

static void index_record(record_store *store, struct stored_record *record) {
    size_t position = 0;
    if (record->id && record_store_find(store, record->id, &position)) {
        struct stored_record *first = store->firsts->pdata[position];
        first->last = first->last->next = record;
        return;
    }
    if (record->id)
        g_hash_table_insert(store->positions, (char *)record->id,
                            GSIZE_TO_POINTER(store->firsts->len));
    record->last = record;
    g_ptr_array_add(store->firsts, record);
}

static bool index_block(void *context, struct parsed_block *parsed, GError **error) {
    (void)error;
    const struct loading *loading = context;
    const struct store_request *request = loading->request;
    record_store *store = loading->store;
    for (size_t i = 0; i < parsed->rows->len; i++) {
        const struct row *row = &g_array_index(parsed->rows, struct row, i);
        struct stored_record *record = (struct stored_record *)parsed->notes + row->item;
        g_autofree char *id = row->cells[FIELD_ID] ? id_text(row->cells[FIELD_ID]) : NULL;
        record->id = id ? g_string_chunk_insert(store->ids, id) : NULL;
        if (!request->keep || request->keep(id, request->context))
            index_record(store, record);
    }
    g_ptr_array_add(store->owned, g_steal_pointer(&parsed->block));
    g_ptr_array_add(store->owned, g_steal_pointer(&parsed->notes));
    return true;
}

bool record_store_add(record_store *store, const struct store_request *request, GError **error) {
    struct loading loading = {store, request};
    struct parallel_read work = {request->file->reader, request->jobs, &loading, parse_block,
                                 index_block};
    return parallel_read(&work, error);
}

bool record_store_find(const record_store *store, const char *id, size_t *position) {
    void *value = NULL;
    bool found = g_hash_table_lookup_extended(store->positions, id, NULL, &value);
    *position = GPOINTER_TO_SIZE(value);
    return found;
}

bool record_store_check_unique(const record_store *store, const char *advice, GError **error) {
    for (size_t i = 0; i < record_store_count(store); i++) {
        const struct stored_record *first = record_store_at(store, i);
        if (first->next)
            return fail_at(stored_place(first->next), error,
                           "the id '%s' is repeated from %s:%zu; %s", first->id,
                           stored_place(first).path, stored_place(first).line, advice);
    }
    return true;
}
