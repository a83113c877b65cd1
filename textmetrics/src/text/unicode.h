/* Characters of valid UTF-8. Whitespace is what Python's str.split() takes for it. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

static inline const uint8_t *tm_bytes(tm_text text) {
    return (const uint8_t *)text.data;
}

static inline bool tm_is_continuation(uint8_t byte) {
    return (byte & 0xC0) == 0x80;
}

/* Returns the character's size in bytes. */
static inline size_t tm_decode(const uint8_t *at, int32_t *code) {
    if (at[0] < 0x80) {
        *code = at[0];
        return 1;
    }
    if (at[0] < 0xE0) {
        *code = (at[0] & 0x1F) << 6 | (at[1] & 0x3F);
        return 2;
    }
    if (at[0] < 0xF0) {
        *code = (at[0] & 0x0F) << 12 | (at[1] & 0x3F) << 6 | (at[2] & 0x3F);
        return 3;
    }
    *code = (at[0] & 0x07) << 18 | (at[1] & 0x3F) << 12 | (at[2] & 0x3F) << 6 | (at[3] & 0x3F);
    return 4;
}

/* The character that ends just before `end`. Returns its size in bytes. */
static inline size_t tm_decode_last(const uint8_t *end, int32_t *code) {
    const uint8_t *start = end - 1;
    while (tm_is_continuation(*start))
        start--;
    return tm_decode(start, code);
}

typedef struct {
    int32_t first, last;
} tm_code_range;

/* The ranges must be in order. */
#define TM_IN_RANGES(code, ranges) tm_in_ranges(code, ranges, sizeof(ranges) / sizeof((ranges)[0]))

static inline bool tm_in_ranges(int32_t code, const tm_code_range *ranges, size_t count) {
    for (size_t i = 0; i < count && code >= ranges[i].first; i++)
        if (code <= ranges[i].last)
            return true;
    return false;
}

/* The common Chinese characters: letters with no case, no mark and no other spelling. */
static inline bool tm_is_han(int32_t code) {
    return code >= 0x4E00 && code <= 0x9FBB;
}

static inline bool tm_is_ascii_space(uint8_t byte) {
    return (byte <= ' ') & (UINT64_C(0x1F0003E00) >> (byte & 63));
}

static inline bool tm_is_space(int32_t code) {
    static const tm_code_range spaces[] = {{0x85, 0x85},     {0xA0, 0xA0},     {0x1680, 0x1680},
                                           {0x2000, 0x200A}, {0x2028, 0x2029}, {0x202F, 0x202F},
                                           {0x205F, 0x205F}, {0x3000, 0x3000}};
    if (code < 0x80)
        return tm_is_ascii_space(code);
    return code <= 0x3000 && TM_IN_RANGES(code, spaces);
}

/* These three ignore the locale, which <ctype.h> does not. */
static inline bool tm_is_ascii_alphanumeric(uint8_t byte) {
    return ((uint8_t)((byte | 0x20) - 'a') < 26) | ((uint8_t)(byte - '0') < 10);
}

static inline bool tm_is_ascii_punctuation(uint8_t byte) {
    return ((uint8_t)(byte - '!') <= '~' - '!') & !tm_is_ascii_alphanumeric(byte);
}

static inline uint8_t tm_ascii_lower(uint8_t byte) {
    return byte | ((uint8_t)(byte - 'A') < 26) << 5;
}

/* Unicode's general categories, by their first letter. */
typedef enum {
    TM_LETTER,
    TM_MARK,
    TM_NUMBER,
    TM_PUNCTUATION,
    TM_SYMBOL,
    TM_FORMAT, /* Cf: joiners, the soft hyphen, marks of direction */
    TM_OTHER
} tm_category;

tm_category tm_category_of(int32_t code);

/* How many bytes at the start are ASCII. */
size_t tm_ascii_prefix(const uint8_t *bytes, size_t size);

size_t tm_count_characters(tm_text text);

bool tm_text_equal(tm_text a, tm_text b);
tm_text tm_strip(tm_text text);
tm_text tm_strip_end(tm_text text);

/* Neither case folding nor NFC makes a text longer than this many times its size. */
enum { TM_MAX_GROWTH = 3 };

/* Writes a character's full case folding, and returns the end. */
uint8_t *tm_put_folded(uint8_t *out, int32_t code);

/* These replace the text, with a copy in the arena where need be. False when out of memory. */
bool tm_fold_case(tm_arena *arena, tm_text *text);
bool tm_lower_case(tm_arena *arena, tm_text *text); /* as Python's str.lower() */
bool tm_normalize(tm_arena *arena, tm_text *text);  /* to NFC */
