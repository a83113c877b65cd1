/*
 * NFC. Nearly all text is in that form already, and utf8proc takes longer to find so than any
 * metric takes to score it. This is the quick check of Unicode's annex 15: only the few characters
 * around one that fails it go to utf8proc.
 */
#include "text/unicode.h"

#include "base/chunks.h"

#include <utf8proc.h>

enum {
    /* How far a run of marks is followed in each direction. Sorting them takes quadratic time,
     * and no language has more than a few on one letter. */
    MAX_REACH = 128,
    FIRST_BYTE_OF_MARKS = 0xCC /* no earlier character ever changes */
};

/* Covers each character that NFC replaces or may join to the one before. A test checks that. */
static const tm_code_range changeable[] = {
    {0x0300, 0x0387},   {0x0653, 0x0655}, {0x093C, 0x093C}, {0x0958, 0x095F}, {0x09BE, 0x09BE},
    {0x09D7, 0x09DF},   {0x0A33, 0x0A36}, {0x0A59, 0x0A5E}, {0x0B3E, 0x0B3E}, {0x0B56, 0x0B5D},
    {0x0BBE, 0x0BBE},   {0x0BD7, 0x0BD7}, {0x0C56, 0x0C56}, {0x0CC2, 0x0CC2}, {0x0CD5, 0x0CD6},
    {0x0D3E, 0x0D3E},   {0x0D57, 0x0D57}, {0x0DCA, 0x0DCF}, {0x0DDF, 0x0DDF}, {0x0F43, 0x0FB9},
    {0x102E, 0x102E},   {0x1161, 0x11C2}, {0x1B35, 0x1B35}, {0x1F71, 0x2001}, {0x2126, 0x212B},
    {0x2329, 0x232A},   {0x2ADC, 0x2ADC}, {0x3099, 0x309A}, {0xF900, 0xFB4E}, {0x110BA, 0x1D1C0},
    {0x2F800, 0x2FA1D},
};

static int combining_class(int32_t code) {
    return utf8proc_get_property(code)->combining_class;
}

/* Whether what comes before this character is normalised without regard to it. */
static bool is_boundary(int32_t code) {
    return !TM_IN_RANGES(code, changeable) && combining_class(code) == 0;
}

/* Of the characters of three bytes or more, some common ones that are boundaries. */
TM_INLINE tm_chunk are_common(tm_chunk first, tm_chunk second, tm_chunk third) {
    tm_chunk han = tm_chunk_within(first, 0xE4, 0xE9);
    tm_chunk hangul = tm_chunk_within(first, 0xEB, 0xED);
    tm_chunk punctuation = tm_chunk_within(first, 0xE2, 0xE3) & tm_chunk_is(second, 0x80) &
                           tm_chunk_within(third, 0x82, 0xA9);
    tm_chunk ideographic_comma = tm_chunk_is(second, 0x80) & tm_chunk_is(third, 0x81);
    tm_chunk voicing_mark = tm_chunk_is(second, 0x82) & tm_chunk_within(third, 0x99, 0x9A);
    tm_chunk kana = tm_chunk_within(second, 0x81, 0x83) & ~voicing_mark;
    tm_chunk japanese = tm_chunk_is(first, 0xE3) & (ideographic_comma | kana);
    tm_chunk full_width = tm_chunk_is(first, 0xEF) & tm_chunk_within(second, 0xB9, 0xBF);
    return han | hangul | punctuation | japanese | full_width;
}

/* A short cut: a text with none of these needs no decoding. */
TM_INLINE tm_chunk uncommon_bytes(const uint8_t *bytes) {
    tm_chunk byte = tm_chunk_at(bytes), two_before = tm_chunk_at(bytes - 2);
    tm_chunk past_latin = tm_chunk_within(byte, FIRST_BYTE_OF_MARKS, 0xDF);
    tm_chunk cyrillic = tm_chunk_within(byte, 0xD0, 0xD1);
    tm_chunk third = tm_chunk_within(two_before, 0xE0, 0xFF);
    return (past_latin & ~cyrillic) |
           (third & ~are_common(two_before, tm_chunk_at(bytes - 1), byte));
}

static bool fails_check(const uint8_t *bytes, size_t at) {
    int32_t code, previous;
    tm_decode(bytes + at, &code);
    if (TM_IN_RANGES(code, changeable))
        return true;
    int class = combining_class(code);
    if (class == 0 || at == 0)
        return false;
    tm_decode_last(bytes + at, &previous);
    return combining_class(previous) > class;
}

/* The first character from `at` on that fails the check, or the end. */
static size_t next_doubt(tm_text text, size_t at) {
    const uint8_t *bytes = tm_bytes(text);
    while (at < text.size && !(bytes[at] >= FIRST_BYTE_OF_MARKS && fails_check(bytes, at)))
        at++;
    return at;
}

static size_t boundary_before(tm_text text, size_t doubt, size_t floor) {
    size_t at = doubt;
    while (at > floor && doubt - at < MAX_REACH) {
        int32_t code;
        at -= tm_decode_last(tm_bytes(text) + at, &code);
        if (is_boundary(code))
            break;
    }
    return at;
}

static size_t boundary_after(tm_text text, size_t doubt) {
    size_t at = doubt;
    while (at < text.size && at - doubt < MAX_REACH) {
        int32_t code;
        size_t size = tm_decode(tm_bytes(text) + at, &code);
        if (is_boundary(code))
            break;
        at += size;
    }
    return at;
}

static char *put_composed(char *out, const uint8_t *bytes, size_t size) {
    /* Either reach can end inside a character, and no byte decomposes into more than two. */
    enum { CAPACITY = 2 * (MAX_REACH + 4) * 2 };
    const utf8proc_option_t options = UTF8PROC_STABLE | UTF8PROC_COMPOSE;
    int32_t codes[CAPACITY + 1];
    utf8proc_ssize_t count = utf8proc_decompose(bytes, size, codes, CAPACITY, options);
    utf8proc_ssize_t written = utf8proc_reencode(codes, count, options);
    memcpy(out, codes, written);
    return out + written;
}

bool tm_normalize(tm_arena *arena, tm_text *text) {
    if (!tm_any_byte(*text, uncommon_bytes))
        return true;
    size_t doubt = next_doubt(*text, 0);
    if (doubt == text->size)
        return true;
    char *copy = tm_arena_alloc(arena, text->size, TM_MAX_GROWTH), *out = copy;
    if (!copy)
        return false;
    size_t done = 0;
    for (; doubt < text->size; doubt = next_doubt(*text, done)) {
        size_t start = boundary_before(*text, doubt, done), end = boundary_after(*text, doubt);
        memcpy(out, text->data + done, start - done);
        out = put_composed(out + (start - done), tm_bytes(*text) + start, end - start);
        done = end;
    }
    memcpy(out, text->data + done, text->size - done);
    *text = (tm_text){copy, out - copy + text->size - done};
    return true;
}
