/* Pools made from a store: the whole of it, and each group's share. */
#include "engine/store.h"

#include "base/label.h"
#include "base/utf8.h"

#include <stdlib.h>

static bool sort_labels(tm_store *store, tm_label_set *set, int first_kind, int last_kind) {
    const uint32_t *new_ids = tm_label_set_sort(set);
    for (int kind = first_kind; new_ids && kind <= last_kind; kind++) {
        uint32_t *ids = store->labels[kind].data;
        for (size_t i = 0; i < store->labels[kind].count; i++)
            ids[i] = new_ids[ids[i]];
    }
    return new_ids;
}

static void name_positive(tm_pool *pool, const char *key) {
    for (uint32_t id = 0; id < pool->class_count; id++)
        if (tm_same_text(pool->classes[id].key, (tm_text){key, strlen(key)}))
            pool->positive = id;
    if (pool->positive == TM_NO_ID)
        pool->no_positive = TM_POSITIVE_ABSENT;
}

/* It is evident when the references are one class such as "yes" and one such as "no". Whatever
 * else a model may have answered has no say. */
static bool infer_positive(tm_pool *pool, tm_arena *arena) {
    const uint32_t *deciding = pool->labels[pool->labels[TM_ACTUAL] ? TM_ACTUAL : TM_PREDICTED];
    bool *decides = tm_arena_zeroed(arena, pool->class_count, sizeof *decides);
    if (!decides)
        return false;
    for (size_t i = 0; deciding && i < pool->size; i++)
        decides[deciding[i]] = true;
    size_t classes[3] = {0}; /* negative, neither and positive */
    for (uint32_t id = 0; id < pool->class_count; id++) {
        int polarity = tm_label_polarity(pool->classes[id].key);
        classes[polarity + 1] += decides[id];
        if (polarity > 0 && (decides[id] || pool->positive == TM_NO_ID))
            pool->positive = id;
    }
    if (classes[0] > 1 || classes[1] > 0 || classes[2] > 1) {
        pool->positive = TM_NO_ID;
        pool->no_positive = TM_POSITIVE_NOT_EVIDENT;
    }
    return true;
}

bool tm_store_seal(tm_store *store, const char *positive, tm_arena *arena) {
    if (!sort_labels(store, &store->classes, TM_ACTUAL, TM_PREDICTED) ||
        (!store->pooling->has_small_cohorts &&
         !sort_labels(store, &store->cohorts, TM_COHORT, TM_COHORT)))
        return false;
    tm_pool *whole = &store->whole;
    *whole = (tm_pool){.size = store->entries,
                       .numbers = store->numbers.data,
                       .width = store->width,
                       .counts = store->counts.data,
                       .classes = store->classes.labels.data,
                       .cohorts = store->cohorts.labels.data,
                       .class_count = store->classes.labels.count,
                       .cohort_count = store->cohorts.labels.count,
                       .positive = TM_NO_ID};
    for (int kind = 0; kind < TM_LABEL_KINDS; kind++)
        whole->labels[kind] = store->labels[kind].data;
    store->local_ids =
        tm_arena_zeroed(arena, whole->class_count + whole->cohort_count, sizeof(uint32_t));
    if (positive)
        name_positive(whole, positive);
    return store->local_ids && (positive || infer_positive(whole, arena));
}

/* Copies the selected records' share of a column that has `size` bytes for each entry. */
static void *gather(const tm_store *store, const size_t *records, const tm_selection *selection,
                    const void *column, size_t size) {
    char *gathered =
        column ? tm_arena_alloc(selection->pool.scratch, selection->pool.size, size) : NULL;
    char *at = gathered;
    for (size_t i = 0; gathered && i < selection->records; i++) {
        size_t start = tm_record_start(store->ends.data, records[i]);
        size_t bytes = (tm_record_start(store->ends.data, records[i] + 1) - start) * size;
        memcpy(at, (const char *)column + start * size, bytes);
        at += bytes;
    }
    return gathered;
}

static int id_order(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

/* Columns of ids in one list of labels. Either may be NULL. */
struct numbering {
    uint32_t *columns[2];
    const tm_label **labels;
    size_t *count;
    uint32_t *followed; /* an id to renumber along with them, if it is not TM_NO_ID */
};

/* Drops the labels that do not occur, so that a group's work is in proportion to its size.
 * `local` is all zeros before and after. */
static bool renumber(struct numbering numbering, const tm_pool *pool, uint32_t *local) {
    size_t most = *numbering.count < 2 * pool->size ? *numbering.count : 2 * pool->size;
    uint32_t *used = tm_arena_alloc(pool->scratch, most, sizeof *used);
    tm_label *labels = tm_arena_alloc(pool->scratch, most, sizeof *labels);
    if (!used || !labels)
        return false;
    uint32_t count = 0;
    for (int c = 0; c < 2; c++)
        for (size_t i = 0; numbering.columns[c] && i < pool->size; i++)
            if (!local[numbering.columns[c][i]]++)
                used[count++] = numbering.columns[c][i];
    qsort(used, count, sizeof *used, id_order);
    for (uint32_t id = 0; id < count; id++) {
        labels[id] = (*numbering.labels)[used[id]];
        local[used[id]] = id + 1;
    }
    for (int c = 0; c < 2; c++)
        for (size_t i = 0; numbering.columns[c] && i < pool->size; i++)
            numbering.columns[c][i] = local[numbering.columns[c][i]] - 1;
    if (*numbering.followed != TM_NO_ID)
        *numbering.followed = local[*numbering.followed] - 1;
    for (uint32_t id = 0; id < count; id++)
        local[used[id]] = 0;
    *numbering.labels = labels;
    *numbering.count = count;
    return true;
}

static bool select_some(const tm_store *store, const size_t *records, tm_selection *selection) {
    tm_pool *pool = &selection->pool;
    size_t *ends = tm_arena_alloc(pool->scratch, selection->records, sizeof *ends);
    if (!ends)
        return false;
    pool->size = 0;
    for (size_t i = 0; i < selection->records; i++)
        ends[i] = pool->size += tm_record_start(store->ends.data, records[i] + 1) -
                                tm_record_start(store->ends.data, records[i]);
    selection->ends = pool->size > selection->records ? ends : NULL;
    uint32_t *ids[TM_LABEL_KINDS];
    for (int kind = 0; kind < TM_LABEL_KINDS; kind++)
        pool->labels[kind] = ids[kind] =
            gather(store, records, selection, pool->labels[kind], sizeof(uint32_t));
    pool->numbers = gather(store, records, selection, pool->numbers, pool->width * sizeof(double));
    pool->counts = gather(store, records, selection, pool->counts, sizeof(double));
    struct numbering classes = {
        {ids[TM_ACTUAL], ids[TM_PREDICTED]}, &pool->classes, &pool->class_count, &pool->positive};
    struct numbering cohorts = {
        {ids[TM_COHORT]}, &pool->cohorts, &pool->cohort_count, &(uint32_t){TM_NO_ID}};
    return !pool->scratch->failed && renumber(classes, pool, store->local_ids) &&
           renumber(cohorts, pool, store->local_ids);
}

bool tm_store_select(const tm_store *store, const size_t *records, size_t count, tm_arena *scratch,
                     tm_selection *selection) {
    *selection = (tm_selection){store->whole, records ? count : store->records, store->ends.data};
    tm_pool *pool = &selection->pool;
    pool->scratch = scratch;
    if (records && !select_some(store, records, selection))
        return false;
    if (store->pooling->prepare)
        pool->prepared = store->pooling->prepare(pool);
    return pool->prepared || !store->pooling->prepare;
}
