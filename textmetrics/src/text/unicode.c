#include "text/unicode.h"

#include <utf8proc.h>

enum {
    DOTTED_CAPITAL_I = 0x130,
    DOT_ABOVE = 0x307,
    CAPITAL_SIGMA = 0x3A3,
    FINAL_SIGMA = 0x3C2,
};

tm_category tm_category_of(int32_t code) {
    utf8proc_category_t category = utf8proc_category(code);
    if (category == UTF8PROC_CATEGORY_CN)
        return TM_OTHER;
    if (category <= UTF8PROC_CATEGORY_LO)
        return TM_LETTER;
    if (category <= UTF8PROC_CATEGORY_ME)
        return TM_MARK;
    if (category <= UTF8PROC_CATEGORY_NO)
        return TM_NUMBER;
    if (category <= UTF8PROC_CATEGORY_PO)
        return TM_PUNCTUATION;
    if (category <= UTF8PROC_CATEGORY_SO)
        return TM_SYMBOL;
    return category == UTF8PROC_CATEGORY_CF ? TM_FORMAT : TM_OTHER;
}

/* Thai, Lao, Burmese, Khmer, the Tai scripts, Balinese, Han, kana, Bopomofo, Yi and Javanese. */
static const tm_code_range unspaced_scripts[] = {
    {0x0E00, 0x0EFF}, {0x1000, 0x109F}, {0x1780, 0x17FF}, {0x1950, 0x19DF},   {0x1A20, 0x1AAF},
    {0x1B00, 0x1B7F}, {0x3005, 0x312F}, {0x31A0, 0x31FF}, {0x3400, 0xA4CF},   {0xA980, 0xA9FF},
    {0xAA60, 0xAADF}, {0xF900, 0xFAFF}, {0xFF66, 0xFF9F}, {0x1AFF0, 0x1B16F}, {0x20000, 0x3FFFF},
};

bool tm_is_unspaced(int32_t code, tm_category category) {
    if (category == TM_NUMBER)
        return code >= 0x3007 && code <= 0x303A; /* Han numerals */
    return category == TM_LETTER && TM_IN_RANGES(code, unspaced_scripts);
}

/* ---- Letter case ---------------------------------------------------------------------------- */

uint8_t *tm_put_folded(const uint8_t *start, uint8_t *out, int32_t code) {
    /* Unicode keeps the dot as a mark, and so would tell İstanbul from istanbul. */
    if (code == DOTTED_CAPITAL_I)
        code = 'i';
    if (code == DOT_ABOVE && out > start && tm_ascii_lower(out[-1]) == 'i')
        return out;
    int32_t folded[TM_MAX_GROWTH];
    utf8proc_ssize_t count =
        utf8proc_decompose_char(code, folded, TM_MAX_GROWTH, UTF8PROC_CASEFOLD, NULL);
    for (utf8proc_ssize_t i = 0; i < count; i++)
        out += utf8proc_encode_char(folded[i], out);
    return out;
}

static bool is_case_ignorable(int32_t code) {
    static const tm_code_range inside_words[] = {
        {'\'', '\''},     {'.', '.'},       {':', ':'},       {0xB7, 0xB7},
        {0x387, 0x387},   {0x55F, 0x55F},   {0x5F4, 0x5F4},   {0x2018, 0x2019},
        {0x2024, 0x2024}, {0x2027, 0x2027}, {0xFE13, 0xFE13}, {0xFE52, 0xFE52},
        {0xFE55, 0xFE55}, {0xFF07, 0xFF07}, {0xFF0E, 0xFF0E}, {0xFF1A, 0xFF1A}};
    utf8proc_category_t category = utf8proc_category(code);
    return category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_ME ||
           category == UTF8PROC_CATEGORY_CF || category == UTF8PROC_CATEGORY_LM ||
           category == UTF8PROC_CATEGORY_SK || TM_IN_RANGES(code, inside_words);
}

static bool is_cased(int32_t code) {
    /* Ordinal indicators, Roman numerals, and letters in circles and squares. */
    static const tm_code_range others[] = {
        {0xAA, 0xAA},       {0xBA, 0xBA},       {0x2160, 0x217F},  {0x24B6, 0x24E9},
        {0x1F130, 0x1F149}, {0x1F150, 0x1F169}, {0x1F170, 0x1F189}};
    utf8proc_category_t category = utf8proc_category(code);
    return (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LT) ||
           TM_IN_RANGES(code, others);
}

/* Whether the character from `start` to `end` follows a cased letter and precedes none. */
static bool ends_word(tm_text text, size_t start, size_t end) {
    int32_t before = '.', after = '.';
    while (start > 0 && is_case_ignorable(before))
        start -= tm_decode_last(tm_bytes(text) + start, &before);
    while (end < text.size && is_case_ignorable(after))
        end += tm_decode(tm_bytes(text) + end, &after);
    return is_cased(before) && !is_cased(after);
}

static uint8_t *put_lower(uint8_t *out, int32_t code, tm_text text, size_t start, size_t end) {
    int32_t lower = utf8proc_tolower(code);
    if (code == CAPITAL_SIGMA && ends_word(text, start, end))
        lower = FINAL_SIGMA;
    out += utf8proc_encode_char(lower, out);
    return code == DOTTED_CAPITAL_I ? out + utf8proc_encode_char(DOT_ABOVE, out) : out;
}

static bool change_case(tm_arena *arena, tm_text *text, bool fold) {
    const uint8_t *bytes = tm_bytes(*text);
    uint8_t *copy = tm_arena_alloc(arena, text->size, TM_MAX_GROWTH), *out = copy;
    if (!copy)
        return false;
    for (size_t at = 0; at < text->size;) {
        int32_t code;
        size_t size = tm_decode(bytes + at, &code);
        if (size == 1)
            *out++ = tm_ascii_lower(code);
        else
            out =
                fold ? tm_put_folded(copy, out, code) : put_lower(out, code, *text, at, at + size);
        at += size;
    }
    *text = (tm_text){(const char *)copy, out - copy};
    return true;
}

bool tm_fold_case(tm_arena *arena, tm_text *text) {
    return change_case(arena, text, true);
}

bool tm_lower_case(tm_arena *arena, tm_text *text) {
    return change_case(arena, text, false);
}
