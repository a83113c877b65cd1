/* Numbers distinct texts from 0, in the order met. A zeroed struct is an empty dictionary. */
#pragma once

#include "base/tm_arena.h"

#include <stdint.h>

#define TM_NO_ID UINT32_MAX
#define TM_SPREADER 0x9E3779B97F4A7C15U /* the golden ratio's fraction */

typedef struct {
    tm_text *texts; /* by id; borrowed */
    uint32_t count;
    uint32_t capacity; /* a power of two; there are twice as many slots */
    struct tm_slot *slots;
} tm_dictionary;

/* Makes room for `count` texts in all. The dictionary lives in `arena`. */
bool tm_dictionary_reserve(tm_dictionary *dictionary, size_t count, tm_arena *arena);

/* The id of a text, which is added if need be. TM_NO_ID when out of memory. */
uint32_t tm_dictionary_add(tm_dictionary *dictionary, tm_text text, tm_arena *arena);

/* The id of a text, or TM_NO_ID. */
uint32_t tm_dictionary_find(const tm_dictionary *dictionary, tm_text text);

/* Every bit of the result depends on every bit of the argument. */
static inline uint64_t tm_mix(uint64_t bits) {
    bits = (bits ^ (bits >> 32)) * TM_SPREADER;
    return bits ^ (bits >> 32);
}
