/* Numbers keys 1, 2, 3 and so on, in the order that they first appear. Whether a key is new is
 * unpredictable, so nothing branches on it; the table is kept sparse to make collisions rare. */
#pragma once

#include "base/inline.h"
#include "text/workspace.h"

/* Open addressing, shared with the table of words in tokens/intern.c. */
typedef struct {
    uint32_t *ids; /* 0 marks an empty slot */
    uint32_t mask;
    int shift; /* from a 32-bit hash to a slot */
} tm_slots;

static inline tm_slots tm_slots_new(tm_arena *arena, size_t keys) {
    /* Past the first cache, misses cost more than collisions do. */
    size_t wanted = tm_max(tm_min(keys * 16, 4096), keys * 3) | 16;
    int bits = 64 - __builtin_clzll(wanted - 1);
    size_t count = (size_t)1 << bits;
    return (tm_slots){TM_NEW_ZEROED(arena, uint32_t, count), (uint32_t)count - 1, 32 - bits};
}

/* The id in a slot, which takes the next one if it was empty. */
TM_INLINE uint32_t tm_slot_claim(uint32_t *slot, uint32_t *next) {
    uint32_t is_new = *slot == 0;
    uint32_t id = *slot | (*next & -is_new);
    *next += is_new;
    return *slot = id;
}

typedef struct {
    tm_slots slots;
    uint64_t *keys; /* by id */
    uint32_t next;
} tm_id_table;

static inline bool tm_id_table_init(tm_id_table *table, tm_arena *arena, size_t most_keys) {
    *table =
        (tm_id_table){tm_slots_new(arena, most_keys), TM_NEW(arena, uint64_t, most_keys + 2), 1};
    if (arena->failed)
        return false;
    table->keys[0] = 0;
    return true;
}

/* The slot that holds the key's id, or the empty one where it belongs. */
TM_INLINE uint32_t *tm_id_slot(const tm_id_table *table, uint64_t key) {
    uint32_t slot = (uint32_t)(key * TM_GOLDEN_RATIO >> 32) >> table->slots.shift;
    for (;; slot = (slot + 1) & table->slots.mask) {
        uint32_t id = table->slots.ids[slot];
        if (TM_LIKELY(((table->keys[id] ^ key) & -(uint64_t)(id != 0)) == 0))
            return &table->slots.ids[slot];
    }
}

TM_INLINE uint32_t tm_id_add(tm_id_table *table, uint64_t key) {
    uint32_t *slot = tm_id_slot(table, key);
    table->keys[table->next] = key;
    return tm_slot_claim(slot, &table->next);
}
