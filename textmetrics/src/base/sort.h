/* Sorting by a number, in time that is close to linear. */
#pragma once

#include "base/tm_arena.h"

#include <stdint.h>
#include <string.h>

typedef struct {
    uint64_t key;
    uint32_t index, tag; /* the caller's own */
} tm_sortable;

/* Ascending and stable. False when `scratch` runs out of memory. */
bool tm_sort(tm_sortable *items, size_t count, tm_arena *scratch);

/* Keys that sort as finite numbers do. Adding 0 makes -0 the same as 0. */
static inline uint64_t tm_key_of(double number) {
    uint64_t bits;
    number += 0.0;
    memcpy(&bits, &number, sizeof bits);
    return bits ^ (-(bits >> 63) | (uint64_t)1 << 63);
}

static inline double tm_number_of(uint64_t key) {
    double number;
    key ^= ((key >> 63) - 1) | (uint64_t)1 << 63;
    memcpy(&number, &key, sizeof number);
    return number;
}
