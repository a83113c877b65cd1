/* Ids and other values that are only ever compared, in 8 bytes each. */
#pragma once

#include "base/value.h"

/* The same for values that id_text spells alike. Of ten million other values, two share one about
 * once in 200,000 files. It is 0 for a value that is absent, null or empty. */
typedef guint64 fingerprint;

fingerprint fingerprint_of(const value *cell, arena *memory);

/* Of an id as id_text spells it. */
fingerprint fingerprint_of_id(const char *id);

/* Of bytes as they stand. */
fingerprint fingerprint_of_bytes(const char *data, size_t size);

/* Whole numbers below a billion keep their order and their distances. */
static inline fingerprint fingerprint_of_number(size_t number) {
    return number + 1;
}

static inline bool fingerprint_is_number(fingerprint self) {
    return self && self <= G_MAXUINT32;
}

/* Makes each bit depend on all of them, so that sums of the results tell collections apart. */
static inline guint64 fingerprint_mix(guint64 bits) {
    bits = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 29) * 0xbf58476d1ce4e5b9U;
    return bits ^ bits >> 32;
}

/* Numbers its members from 0 as they are added, in about 16 bytes each. Zeroed, it is empty. */
typedef struct fingerprint_set {
    fingerprint *members;
    guint32 *slots;
    size_t count, capacity;
} fingerprint_set;

void fingerprint_set_clear(fingerprint_set *set);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(fingerprint_set, fingerprint_set_clear)

/* Returns whether it is new. Either way, *number is its number. */
bool fingerprint_set_add(fingerprint_set *set, fingerprint member, size_t *number);

/* Returns whether all were new. It is faster than adding them one by one. */
bool fingerprint_set_add_all(fingerprint_set *set, const fingerprint *members, size_t count);

bool fingerprint_set_find(const fingerprint_set *set, fingerprint member, size_t *number);
