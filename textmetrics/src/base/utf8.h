/* Reading UTF-8. */
#pragma once

#include "textmetrics.h"

#include <stdint.h>
#include <string.h>

#define TM_TEXT_OF(literal) ((tm_text){(literal), sizeof(literal) - 1})

static inline bool tm_same_text(tm_text a, tm_text b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline const char *tm_end_of(tm_text text) {
    return text.data + text.size;
}

static inline tm_text tm_between(const char *start, const char *end) {
    return (tm_text){start, (size_t)(end - start)};
}

/* As strcmp. */
int tm_text_order(tm_text a, tm_text b);

bool tm_utf8_is_ascii(tm_text text);

/* The size of the longest start of `text` that is valid. */
size_t tm_utf8_valid_size(tm_text text);

/* The rest take valid text. White space is what Python's str.split takes it to be. */
size_t tm_utf8_characters(tm_text text);
tm_text tm_utf8_trim(tm_text text);
tm_text tm_utf8_trim_end(tm_text text);
size_t tm_utf8_space_runs(tm_text text);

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
