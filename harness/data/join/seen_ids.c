#include "data/join/seen_ids.h"

#include <pthread.h>

/* Many small tables, since one large one would need half as much again while it grew. */
enum { TABLE_BITS = 8, TABLES = 1 << TABLE_BITS, FIRST_SLOTS = 8, LOOK_AHEAD = 8 };

struct table {
    guint64 *slots; /* 0 is free */
    size_t capacity, count;
};

struct seen_ids {
    pthread_mutex_t lock;
    struct table tables[TABLES];
};

seen_ids *seen_ids_new(void) {
    seen_ids *seen = g_new0(seen_ids, 1);
    pthread_mutex_init(&seen->lock, NULL);
    return seen;
}

void seen_ids_free(seen_ids *seen) {
    for (size_t i = 0; i < TABLES; i++)
        g_free(seen->tables[i].slots);
    pthread_mutex_destroy(&seen->lock);
    g_free(seen);
}

/* Multiplies and folds once for each byte, so that every bit of it reaches every bit. */
guint64 id_hash(const char *id) {
    guint64 hash = 0x243f6a8885a308d3U;
    for (; *id; id++) {
        hash = (hash ^ (guchar)*id) * 0x9e3779b97f4a7c15U;
        hash ^= hash >> 32;
    }
    return hash ? hash : 1;
}

/* The low half of the hash, scaled to the table's size. */
static size_t home_of(const struct table *table, guint64 hash) {
    return (hash & G_MAXUINT32) * table->capacity >> 32;
}

static guint64 *slot_of(const struct table *table, guint64 hash) {
    size_t at = home_of(table, hash);
    while (table->slots[at] && table->slots[at] != hash)
        at = at + 1 < table->capacity ? at + 1 : 0;
    return &table->slots[at];
}

static void grow(struct table *table) {
    struct table old = *table;
    table->capacity = MAX(old.capacity + old.capacity / 2, FIRST_SLOTS);
    table->slots = g_new0(guint64, table->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i])
            *slot_of(table, old.slots[i]) = old.slots[i];
    g_free(old.slots);
}

static struct table *table_of(seen_ids *seen, guint64 hash) {
    return &seen->tables[hash >> (64 - TABLE_BITS)];
}

static bool add(struct table *table, guint64 hash) {
    if (4 * table->count >= 3 * table->capacity)
        grow(table);
    guint64 *slot = slot_of(table, hash);
    if (*slot)
        return false;
    *slot = hash;
    table->count++;
    return true;
}

static void prefetch(const struct table *table, guint64 hash) {
    if (table->slots)
        __builtin_prefetch(&table->slots[home_of(table, hash)]);
}

size_t seen_ids_add(seen_ids *seen, const guint64 *hashes, size_t count) {
    size_t added = 0;
    pthread_mutex_lock(&seen->lock);
    for (; added < count && add(table_of(seen, hashes[added]), hashes[added]); added++)
        if (added + LOOK_AHEAD < count)
            prefetch(table_of(seen, hashes[added + LOOK_AHEAD]), hashes[added + LOOK_AHEAD]);
    pthread_mutex_unlock(&seen->lock);
    return added;
}
