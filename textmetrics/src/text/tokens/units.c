#include "text/tokens/units.h"

#include "base/chunks.h"

#include <utf8proc.h>

enum { LANES = TM_UNITS_PADDING, MOST_BYTES_OF_UNIT = 3 /* in UTF-8 */ };
typedef int16_t unit_lanes __attribute__((vector_size(LANES * TM_UNIT)));
typedef uint16_t unsigned_lanes __attribute__((vector_size(LANES * TM_UNIT)));
typedef uint32_t code_lanes __attribute__((vector_size(LANES * sizeof(uint32_t))));
typedef int8_t flag_lanes __attribute__((vector_size(LANES)));

_Static_assert(TM_UNITS_PADDING *TM_UNIT >= TM_WORD_HEAD, "tm_word_set reads past a short word");

/* As tm_chunk_within. */
TM_INLINE unit_lanes within(unsigned_lanes units, uint16_t first, uint16_t last) {
    return (unit_lanes)(units + (uint16_t)(0x7FFF - last)) > (int16_t)(0x7FFE - (last - first));
}

/*
 * Plain characters are those that NFC never changes and that no tag needs, less all white space but
 * the space and the newline. A test checks each. These are most of Chinese and Russian.
 */
TM_INLINE unit_lanes are_common(unsigned_lanes units) {
    return within(units, 0x4E00, 0x9FFF) | within(units, 0x0400, 0x047F) | within(units, ' ', ';') |
           within(units, 0x3001, 0x3029) | within(units, 0xFF01, 0xFFEE);
}

/* Latin, Greek, Hebrew, Arabic, punctuation, kana and Hangul. */
TM_INLINE unit_lanes are_plain(unsigned_lanes units) {
    return are_common(units) | within(units, '\n', '\n') | within(units, '=', 'Z') |
           within(units, '\\', '~') | within(units, 0xA1, 0x2FF) | within(units, 0x388, 0x3FF) |
           within(units, 0x5D0, 0x60F) | within(units, 0x61B, 0x64A) |
           within(units, 0x2010, 0x2027) | within(units, 0x3041, 0x3096) |
           within(units, 0x309B, 0x30FF) | within(units, 0xAC00, 0xD7A3);
}

TM_INLINE unsigned_lanes lanes_at(const void *units) {
    unsigned_lanes lanes;
    memcpy(&lanes, units, sizeof lanes);
    return lanes;
}

/* Reasoning may open with words alone, but then with at least this many ASCII characters. */
static bool starts_with_ascii(const uint32_t *codes) {
    return (codes[0] | codes[1] | codes[2] | codes[3]) < 0x80;
}

bool tm_plain_units(uint32_t *codes, size_t count, uint16_t *units) {
    if (count == 0 || count > TM_MOST_UNITS)
        return false;
    for (size_t i = 0; i < LANES; i++)
        codes[count + i] = '0';
    if (codes[0] <= ' ' || codes[count - 1] <= ' ' || starts_with_ascii(codes))
        return false;
    tm_chunk seen = {0};
    unit_lanes all = ~(unit_lanes){0};
    for (size_t at = 0; at < count; at += LANES) {
        code_lanes wide;
        memcpy(&wide, codes + at, sizeof wide);
        unsigned_lanes some = __builtin_convertvector(wide, unsigned_lanes);
        memcpy(units + at, &some, sizeof some);
        seen |= (tm_chunk)(lanes_at(codes + at) | lanes_at(codes + at + LANES / 2));
        all &= are_common(some);
    }
    if (tm_chunk_any(seen & (tm_chunk)(unsigned_lanes){0, 0xFF, 0, 0xFF, 0, 0xFF, 0, 0xFF}))
        return false; /* a character past U+FFFF */
    if (!tm_chunk_any((tm_chunk)~all))
        return true;
    all = ~(unit_lanes){0};
    for (size_t at = 0; at < count; at += LANES)
        all &= are_plain(lanes_at(units + at));
    return !tm_chunk_any((tm_chunk)~all);
}

/* A bit for each of up to TM_BLOCK units that is white space, and for every place past them. */
static uint64_t mark_gaps(const char *units, size_t count) {
    uint64_t gaps = count < TM_BLOCK ? UINT64_MAX << count : 0;
    for (size_t at = 0; at < tm_min(count, TM_BLOCK); at += LANES) {
        flag_lanes flags =
            __builtin_convertvector(within(lanes_at(units + at * TM_UNIT), 0, ' '), flag_lanes);
        /* The product brings the top bit of each byte into the highest byte. */
        gaps |= ((uint64_t)flags & TM_TOP_BITS) * UINT64_C(0x0002040810204081) >> 56 << at;
    }
    return gaps;
}

bool tm_unit_words(tm_workspace *workspace, tm_text text, tm_words *words) {
    size_t count = text.size / TM_UNIT, start = 0;
    tm_word *all = TM_NEW(&workspace->row, tm_word, count / 2 + 1), *out = all;
    for (size_t block = 0; all && block <= count; block += TM_BLOCK) {
        uint64_t gaps = mark_gaps(text.data + block * TM_UNIT, count - block);
        for (; gaps && start < count; gaps &= gaps - 1) {
            size_t end = block + __builtin_ctzll(gaps);
            if (end > start)
                tm_word_set(out++, (uint8_t *)text.data + start * TM_UNIT, (end - start) * TM_UNIT);
            start = end + 1;
        }
    }
    *words = (tm_words){all, all ? out - all : 0};
    return all;
}

bool tm_decode_units(const tm_kernels *kernels, tm_arena *arena, tm_text text, tm_text *units) {
    enum { MOST_BYTES = TM_MOST_UNITS * MOST_BYTES_OF_UNIT, PADDING = TM_BLOCK + 2 };
    if (text.size > MOST_BYTES ||
        (text.size > TM_MOST_UNITS && tm_utf8_characters(text) > TM_MOST_UNITS))
        return false;
    uint8_t padded[MOST_BYTES + PADDING];
    memset(mempcpy(padded, text.data, text.size), 0x80, PADDING);
    uint16_t decoded[TM_MOST_UNITS + TM_BLOCK];
    size_t count = kernels->decode(padded, text.size, decoded);
    if (count == SIZE_MAX)
        return false;
    *units =
        (tm_text){tm_arena_copy(arena, (const char *)decoded, count * TM_UNIT), count * TM_UNIT};
    return units->data;
}

bool tm_encode_units(tm_arena *arena, tm_text *text) {
    const uint16_t *units = (const void *)text->data;
    size_t count = text->size / TM_UNIT, size = 0;
    uint8_t *bytes = tm_arena_alloc(arena, count, MOST_BYTES_OF_UNIT);
    for (size_t i = 0; bytes && i < count; i++)
        size += utf8proc_encode_char(units[i], bytes + size);
    *text = (tm_text){(const char *)bytes, size};
    return bytes;
}
