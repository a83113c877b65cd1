#include "base/dictionary.h"

#include "base/utf8.h"

enum { FIRST_CAPACITY = 8 };

struct tm_slot {
    uint32_t hash;
    uint32_t number; /* the id plus one; 0 in a free slot */
};

static inline uint64_t load(const char *bytes, size_t size) {
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    return word;
}

/* The last load overlaps those before it, which spares a loop over the odd bytes. */
static inline uint32_t hash_text(tm_text text) {
    const char *bytes = text.data;
    size_t size = text.size;
    uint64_t hash = size;
    if (size >= 8) {
        for (size_t i = 0; i + 8 < size; i += 8)
            hash = tm_mix(hash + load(bytes + i, 8));
        hash += load(bytes + size - 8, 8);
    } else if (size >= 4) {
        hash += tm_mix(load(bytes, 4)) + load(bytes + size - 4, 4);
    } else if (size) {
        hash |=
            load(bytes, 1) << 8 | load(bytes + size / 2, 1) << 16 | load(bytes + size - 1, 1) << 24;
    }
    return (uint32_t)tm_mix(hash);
}

static inline struct tm_slot *find_slot(const tm_dictionary *dictionary, tm_text text,
                                        uint32_t hash) {
    uint32_t mask = 2 * dictionary->capacity - 1;
    for (uint32_t i = hash & mask;; i = (i + 1) & mask) {
        struct tm_slot *slot = &dictionary->slots[i];
        if (!slot->number ||
            (slot->hash == hash && tm_same_text(dictionary->texts[slot->number - 1], text)))
            return slot;
    }
}

bool tm_dictionary_reserve(tm_dictionary *dictionary, size_t count, tm_arena *arena) {
    if (count <= dictionary->capacity)
        return true;
    if (count > UINT32_MAX / 4) {
        arena->failed = true;
        return false;
    }
    tm_dictionary grown = {.count = dictionary->count, .capacity = FIRST_CAPACITY};
    while (grown.capacity < count)
        grown.capacity *= 2;
    grown.texts = tm_arena_alloc(arena, grown.capacity, sizeof *grown.texts);
    grown.slots = tm_arena_zeroed(arena, grown.capacity, 2 * sizeof *grown.slots);
    if (!grown.texts || !grown.slots)
        return false;
    for (uint32_t id = 0; id < grown.count; id++) {
        grown.texts[id] = dictionary->texts[id];
        uint32_t hash = hash_text(grown.texts[id]);
        *find_slot(&grown, grown.texts[id], hash) = (struct tm_slot){hash, id + 1};
    }
    *dictionary = grown;
    return true;
}

uint32_t tm_dictionary_add(tm_dictionary *dictionary, tm_text text, tm_arena *arena) {
    if (dictionary->count == dictionary->capacity &&
        !tm_dictionary_reserve(dictionary, (size_t)dictionary->count + 1, arena))
        return TM_NO_ID;
    uint32_t hash = hash_text(text);
    struct tm_slot *slot = find_slot(dictionary, text, hash);
    if (!slot->number) {
        dictionary->texts[dictionary->count++] = text;
        *slot = (struct tm_slot){hash, dictionary->count};
    }
    return slot->number - 1;
}

uint32_t tm_dictionary_find(const tm_dictionary *dictionary, tm_text text) {
    return dictionary->count ? find_slot(dictionary, text, hash_text(text))->number - 1 : TM_NO_ID;
}
