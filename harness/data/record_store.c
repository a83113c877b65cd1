#include "data/record_store.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

/* A block and what was learnt of it. A record with no `file` yields no rows. */
struct shelf {
    struct block *block;
    GError *error;
    struct stored_record records[];
};

static void free_shelf(void *pointer) {
    struct shelf *shelf = pointer;
    for (size_t i = 0; i < shelf->block->count; i++)
        g_free(shelf->records[i].id);
    g_clear_error(&shelf->error);
    g_free(shelf->block);
    g_free(shelf);
}

record_store *record_store_new(void) {
    record_store *store = g_new(record_store, 1);
    store->firsts = g_ptr_array_new();
    store->positions = g_hash_table_new(g_str_hash, g_str_equal);
    store->shelves = g_ptr_array_new_with_free_func(free_shelf);
    return store;
}

void record_store_free(record_store *store) {
    g_ptr_array_unref(store->firsts);
    g_hash_table_unref(store->positions);
    g_ptr_array_unref(store->shelves);
    g_free(store);
}

/* Threads take blocks in turn, under the lock, and parse them side by side. */
struct loading {
    const struct store_request *request;
    GPtrArray *shelves;
    pthread_mutex_t lock;
    GError *error; /* from reading, so later than any shelf's */
    atomic_bool over;
};

static struct shelf *take_shelf(struct loading *loading) {
    if (loading->over)
        return NULL;
    struct block *block = reader_take(loading->request->file->reader, SIZE_MAX, &loading->error);
    if (!block || !block->count) {
        loading->over = true;
        g_free(block);
        return NULL;
    }
    struct shelf *shelf = g_malloc0(sizeof *shelf + block->count * sizeof *shelf->records);
    shelf->block = block;
    g_ptr_array_add(loading->shelves, shelf);
    return shelf;
}

static bool read_ids(const struct store_request *request, struct shelf *shelf) {
    g_autoptr(GArray) rows = rows_new();
    for (size_t i = 0; i < shelf->block->count; i++) {
        const struct raw_record *raw = &shelf->block->records[i];
        g_array_set_size(rows, 0);
        if (!row_file_read(request->file, raw, request->checked | TM_ROLE(FIELD_ID), rows,
                           &shelf->error))
            return false;
        if (!rows->len)
            continue;
        const json_t *id = g_array_index(rows, struct row, 0).cells[FIELD_ID];
        shelf->records[i] = (struct stored_record){request->file, raw, id ? id_text(id) : NULL};
    }
    return true;
}

static bool load_shelf(struct loading *loading) {
    pthread_mutex_lock(&loading->lock);
    struct shelf *shelf = take_shelf(loading);
    pthread_mutex_unlock(&loading->lock);
    if (shelf && !read_ids(loading->request, shelf))
        loading->over = true;
    return !loading->over;
}

static void *load_shelves(void *loading) {
    while (load_shelf(loading)) {
    }
    return NULL;
}

static size_t usable_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}

/* A thread is started after each block, so a small file starts few or none. */
static void load_on_threads(struct loading *loading) {
    enum { MOST_THREADS = 16 };
    pthread_t threads[MOST_THREADS];
    size_t jobs = loading->request->jobs ? loading->request->jobs : usable_cores();
    size_t started = 0;
    for (size_t blocks = 0; load_shelf(loading); blocks++)
        if (blocks && started + 1 < MIN(jobs, MOST_THREADS))
            started += pthread_create(&threads[started], NULL, load_shelves, loading) == 0;
    for (size_t i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
}

static void index_record(record_store *store, struct stored_record *record) {
    size_t position = 0;
    if (record->id && record_store_find(store, record->id, &position)) {
        struct stored_record *first = store->firsts->pdata[position];
        first->last = first->last->next = record;
        return;
    }
    if (record->id)
        g_hash_table_insert(store->positions, record->id, GSIZE_TO_POINTER(store->firsts->len));
    record->last = record;
    g_ptr_array_add(store->firsts, record);
}

bool record_store_add(record_store *store, const struct store_request *request, GError **error) {
    size_t first = store->shelves->len;
    struct loading loading = {request, store->shelves, PTHREAD_MUTEX_INITIALIZER};
    load_on_threads(&loading);
    g_autoptr(GError) failure = loading.error;
    for (size_t i = first; i < store->shelves->len; i++) {
        struct shelf *shelf = store->shelves->pdata[i];
        if (shelf->error) {
            g_propagate_error(error, g_steal_pointer(&shelf->error));
            return false;
        }
        for (struct stored_record *record = shelf->records;
             record < shelf->records + shelf->block->count; record++)
            if (record->file && (!request->keep || request->keep(record->id, request->context)))
                index_record(store, record);
    }
    if (!failure)
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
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
