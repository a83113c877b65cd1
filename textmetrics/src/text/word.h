/* A token in a form that is quick to hash and compare. */
#pragma once

#include "textmetrics.h"

#include <stdint.h>
#include <string.h>

enum { TM_WORD_HEAD = 16 };

typedef struct {
    uint64_t head[2]; /* the first bytes, padded with zeros */
    uint32_t size;
    uint32_t hash;  /* its high bits are the good ones */
    uint8_t *bytes; /* where it stands in its text */
} tm_word;

typedef struct {
    tm_word *words;
    size_t count;
} tm_words;

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a word's first byte must be its lowest");

static inline uint64_t tm_load_word(const void *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

#define TM_TOP_BITS UINT64_C(0x8080808080808080)
#define TM_GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15)

/* At least TM_WORD_HEAD bytes must be readable, however short the word. */
static inline void tm_word_set(tm_word *word, uint8_t *bytes, uint32_t size) {
    static const uint64_t ones_then_zeros[4] = {UINT64_MAX, UINT64_MAX};
    const uint8_t *keep = (const uint8_t *)ones_then_zeros + TM_WORD_HEAD -
                          (size < TM_WORD_HEAD ? size : TM_WORD_HEAD);
    uint64_t first = tm_load_word(bytes) & tm_load_word(keep);
    uint64_t second = tm_load_word(bytes + 8) & tm_load_word(keep + 8);
    uint64_t hash = first * TM_GOLDEN_RATIO + second * UINT64_C(0xC2B2AE3D27D4EB4F);
    for (uint32_t end = size; end > TM_WORD_HEAD; end -= 8)
        hash = (hash ^ hash >> 32 ^ tm_load_word(bytes + end - 8)) * TM_GOLDEN_RATIO;
    *word = (tm_word){{first, second}, size, (uint32_t)(hash >> 32), bytes};
}
