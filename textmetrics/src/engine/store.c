#include "engine/store.h"

#include "base/bounds.h"

#include <stdlib.h>
#include <string.h>

const char *const tm_store_columns[] = {"actual", "predicted", "cohort", "numbers"};

/* What makes items alike: their labels, and last their group. */
struct cell {
    uint32_t ids[TM_LABEL_KINDS + 1];
};

struct tm_tally {
    struct cell cell;
    size_t end; /* one past the record's entry; 0 in a free slot */
};

/* Entries on their way in, with labels already numbered as in the store. */
struct arrival {
    const tm_entries *entries;
    const uint32_t *labels[TM_LABEL_KINDS];
    const uint32_t *groups;
};

void tm_store_init(tm_store *store, const tm_pooling *pooling, bool keep_items) {
    *store = (tm_store){
        .pooling = pooling,
        .tallies = !keep_items && pooling->width == 0 && !pooling->has_small_cohorts,
        .classes = {"classes", TM_MAX_CLASSES},
        .cohorts = {"groups", pooling->has_small_cohorts ? SIZE_MAX : TM_MAX_GROUPS},
    };
}

void tm_store_release(tm_store *store) {
    for (int kind = 0; kind < TM_LABEL_KINDS; kind++)
        free(store->labels[kind].data);
    free(store->numbers.data);
    free(store->counts.data);
    free(store->groups.data);
    free(store->ends.data);
    free(store->tally);
    tm_label_set_release(&store->classes);
    tm_label_set_release(&store->cohorts);
}

static bool append(tm_array *array, const void *values, size_t count, size_t size) {
    void *place = tm_array_extend(array, count, size);
    if (place && count)
        memcpy(place, values, count * size);
    return place;
}

static size_t start_of(const struct arrival *arrival, size_t item) {
    return arrival->entries->starts ? arrival->entries->starts[item] : item;
}

/* Writes out the ends that were left implied, then those of the new records. */
static bool append_ends(tm_store *store, const struct arrival *arrival, size_t first,
                        size_t items) {
    size_t implied = store->records - store->ends.count;
    size_t *ends = tm_array_extend(&store->ends, implied + items, sizeof *ends);
    if (!ends)
        return false;
    for (size_t i = 0; i < implied; i++)
        *ends++ = i + 1;
    for (size_t i = 1; i <= items; i++)
        *ends++ = store->entries + start_of(arrival, first + i) - start_of(arrival, first);
    return true;
}

static bool append_counts(tm_store *store, size_t size) {
    double *counts = tm_array_extend(&store->counts, size, sizeof *counts);
    for (size_t i = 0; counts && i < size; i++)
        counts[i] = 1;
    return counts;
}

/* Every item has an entry, so as many entries as items means one each. */
static bool append_records(tm_store *store, const struct arrival *arrival, size_t first,
                           size_t items) {
    size_t start = start_of(arrival, first);
    size_t size = start_of(arrival, first + items) - start;
    bool ok = (size == items && !store->ends.count) || append_ends(store, arrival, first, items);
    for (int kind = 0; ok && kind < TM_LABEL_KINDS; kind++)
        if (arrival->labels[kind])
            ok =
                append(&store->labels[kind], arrival->labels[kind] + start, size, sizeof(uint32_t));
    if (ok && store->width)
        ok = append(&store->numbers, arrival->entries->numbers + start * store->width,
                    size * store->width, sizeof(double));
    if (ok && arrival->groups)
        ok = append(&store->groups, arrival->groups + first, items, sizeof(uint32_t));
    store->entries += size;
    store->records += items;
    return ok && (!store->tallies || append_counts(store, size));
}

static inline struct tm_tally *find_tally(const tm_store *store, struct cell cell) {
    const uint32_t *ids = cell.ids;
    uint64_t hash =
        tm_mix(tm_mix((uint64_t)ids[0] << 32 | ids[1]) + ((uint64_t)ids[2] << 32 | ids[3]));
    for (size_t mask = store->tally_capacity - 1;; hash++) {
        struct tm_tally *slot = &store->tally[hash & mask];
        const uint32_t *held = slot->cell.ids;
        if (!slot->end ||
            !((held[0] ^ ids[0]) | (held[1] ^ ids[1]) | (held[2] ^ ids[2]) | (held[3] ^ ids[3])))
            return slot;
    }
}

static bool grow_tally(tm_store *store) {
    enum { FIRST_CAPACITY = 64 };
    struct tm_tally *old = store->tally;
    size_t old_capacity = store->tally_capacity;
    size_t capacity = old ? 4 * old_capacity : FIRST_CAPACITY;
    struct tm_tally *grown = calloc(capacity, sizeof *grown);
    if (!grown)
        return false;
    store->tally = grown;
    store->tally_capacity = capacity;
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i].end)
            *find_tally(store, old[i].cell) = old[i];
    free(old);
    return true;
}

static inline bool tally_item(tm_store *store, const struct arrival *arrival, size_t item) {
    size_t entry = start_of(arrival, item);
    if (start_of(arrival, item + 1) - entry > 1)
        return append_records(store, arrival, item, 1);
    if (4 * store->tallied >= store->tally_capacity && !grow_tally(store))
        return false;
    struct cell cell;
    for (int kind = 0; kind < TM_LABEL_KINDS; kind++)
        cell.ids[kind] = arrival->labels[kind] ? arrival->labels[kind][entry] : 0;
    cell.ids[TM_LABEL_KINDS] = arrival->groups ? arrival->groups[item] : 0;
    struct tm_tally *slot = find_tally(store, cell);
    if (!slot->end) {
        if (!append_records(store, arrival, item, 1))
            return false;
        *slot = (struct tm_tally){cell, store->entries};
        ((double *)store->counts.data)[slot->end - 1] = 0;
        store->tallied++;
    }
    const uint32_t *counts = arrival->entries->counts;
    ((double *)store->counts.data)[slot->end - 1] += counts ? counts[item] : 1;
    return true;
}

/* Each entry's labels and group as one number. */
static const uint32_t *number_cells(const tm_entries *entries, const uint32_t *groups,
                                    tm_arena *arena) {
    const uint32_t *cells = groups;
    size_t size = entries->size;
    uint32_t base = entries->spellings.count;
    for (int kind = 0; kind < TM_LABEL_KINDS; kind++) {
        const uint32_t *labels = entries->labels[kind];
        if (!labels || !cells) {
            cells = cells ? cells : labels;
            continue;
        }
        uint32_t *finer = tm_arena_alloc(arena, size, sizeof *finer);
        if (!finer)
            return NULL;
        for (size_t i = 0; i < size; i++)
            finer[i] = cells[i] * base + labels[i];
        cells = finer;
    }
    return cells;
}

static uint32_t *pick(const uint32_t *values, const uint32_t *indices, size_t count,
                      tm_arena *arena) {
    uint32_t *picked = values ? tm_arena_alloc(arena, count, sizeof *picked) : NULL;
    for (size_t i = 0; picked && i < count; i++)
        picked[i] = values[indices[i]];
    return picked;
}

bool tm_store_merge_like(const tm_store *store, tm_entries *entries, const uint32_t *groups,
                         size_t group_count, tm_arena *arena) {
    size_t size = entries->size;
    double possible = groups ? (double)group_count : 1;
    for (int kind = 0; kind < TM_LABEL_KINDS; kind++)
        possible *= entries->labels[kind] ? entries->spellings.count : 1;
    if (!store->tallies || entries->starts || possible > (double)size || size > UINT32_MAX)
        return true;
    const uint32_t *cells = number_cells(entries, groups, arena);
    uint32_t *counts = tm_arena_zeroed(arena, (size_t)possible, sizeof *counts);
    uint32_t *firsts = tm_arena_alloc(arena, (size_t)possible, sizeof *firsts);
    if (arena->failed)
        return false;
    size_t distinct = 0;
    for (size_t i = 0; i < size; i++)
        if (__builtin_expect(counts[cells[i]]++ == 0, false))
            firsts[distinct++] = (uint32_t)i;
    for (int kind = 0; kind < TM_LABEL_KINDS; kind++)
        entries->labels[kind] = pick(entries->labels[kind], firsts, distinct, arena);
    const uint32_t *distinct_cells = pick(cells, firsts, distinct, arena);
    entries->counts = distinct_cells ? pick(counts, distinct_cells, distinct, arena) : NULL;
    entries->first_items = firsts;
    entries->size = distinct;
    return !arena->failed;
}

static bool check_shape(tm_store *store, const tm_entries *entries, tm_error *error) {
    unsigned kinds = 0;
    for (int kind = 0; kind < TM_LABEL_KINDS; kind++)
        kinds |= entries->labels[kind] ? TM_LABEL(kind) : 0;
    if (store->records == 0) {
        store->kinds = kinds;
        store->width = entries->width;
    }
    if (kinds != store->kinds)
        return tm_fail(error, TM_ERROR_INPUT,
                       "some rows have one score, and others a score for each class");
    if (entries->width != store->width)
        return tm_fail(error, TM_ERROR_INPUT, "some vectors have %zu numbers, and others %zu",
                       store->width, entries->width);
    return true;
}

bool tm_store_add(tm_store *store, const tm_entries *entries, size_t items, const uint32_t *groups,
                  tm_arena *scratch, tm_error *error) {
    if (!check_shape(store, entries, error))
        return false;
    struct arrival arrival = {.entries = entries, .groups = groups};
    if (entries->counts) {
        items = entries->size;
        arrival.groups = pick(groups, entries->first_items, items, scratch);
    }
    for (int kind = 0; kind < TM_LABEL_KINDS; kind++) {
        if (!entries->labels[kind])
            continue;
        tm_label_set *set = kind == TM_COHORT ? &store->cohorts : &store->classes;
        tm_spelled spelled = {&entries->spellings, entries->labels[kind], entries->size,
                              kind == TM_PREDICTED};
        arrival.labels[kind] = tm_label_set_add(set, spelled, scratch, error);
        if (!arrival.labels[kind])
            return false;
    }
    if (!store->tallies)
        return append_records(store, &arrival, 0, items) || tm_out_of_memory(error);
    for (size_t item = 0; item < items; item++)
        if (!tally_item(store, &arrival, item))
            return tm_out_of_memory(error);
    return true;
}
