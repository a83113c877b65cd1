#include "reading/lexicon.h"

#include "text/unicode.h"

int tm_native_digit_value(int32_t code) {
    /* Arabic, Persian, Devanagari, Bengali, Telugu, Thai and full-width. */
    static const int32_t zeros[] = {0x660, 0x6F0, 0x966, 0x9E6, 0xC66, 0xE50, 0xFF10};

    for (size_t i = 0; i < sizeof zeros / sizeof *zeros; i++)
        if (code >= zeros[i] && code <= zeros[i] + 9)
            return code - zeros[i];
    return -1;
}

tm_script tm_script_beyond_ascii(int32_t code) {
    static const struct {
        int32_t first, last;
        tm_script script;
    } blocks[] = {
        {0xC0, 0xD6, TM_LATIN},           {0xD8, 0xF6, TM_LATIN},
        {0xF8, 0x24F, TM_LATIN},          {0x300, 0x36F, TM_LATIN},
        {0x400, 0x4FF, TM_CYRILLIC},      {0x621, 0x65F, TM_ARABIC},
        {0x900, 0x963, TM_DEVANAGARI},    {0x980, 0x982, TM_BENGALI}, /* 0x983 serves as a colon */
        {0x985, 0x9E3, TM_BENGALI},       {0xC00, 0xC63, TM_TELUGU},
        {0xE01, 0xE3A, TM_THAI},          {0xE40, 0xE4E, TM_THAI},
        {0x1E00, 0x1EFF, TM_LATIN},       {0x3041, 0x30FA, TM_HAN_OR_KANA},
        {0x4E00, 0x9FFF, TM_HAN_OR_KANA}, {0xAC00, 0xD7A3, TM_HANGUL},
    };

    size_t low = 0, high = sizeof blocks / sizeof *blocks - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (code > blocks[middle].last)
            low = middle + 1;
        else
            high = middle;
    }
    return code >= blocks[low].first && code <= blocks[low].last ? blocks[low].script
                                                                 : TM_NO_SCRIPT;
}

const char *tm_back_from(tm_text text, const char *at, size_t bytes) {
    if ((size_t)(at - text.data) <= bytes)
        return text.data;
    for (at -= bytes; tm_is_continuation(*at);)
        at++;
    return at;
}

const char *tm_on_from(tm_text text, const char *at, size_t bytes) {
    if ((size_t)(tm_end_of(text) - at) <= bytes)
        return tm_end_of(text);
    for (at += bytes; tm_is_continuation(*at);)
        at--;
    return at;
}

const char *tm_word_end(tm_text text, const char *at) {
    for (int32_t code; tm_script_of(code = tm_code_at(text, at)) != TM_NO_SCRIPT;)
        at += tm_code_size(code);
    return at;
}

/* Enough for the table's words, and it keeps each character's size. */
static int32_t lower_case(int32_t code) {
    bool is_capital = (code >= 'A' && code <= 'Z') || (code >= 0xC0 && code <= 0xDE) ||
                      (code >= 0x410 && code <= 0x42F);
    return is_capital ? code + 0x20 : code;
}

/* Whether `at` lies inside a word of a script that sets spaces between its words. */
static bool splits_word(tm_text text, const char *at) {
    tm_script script = tm_script_of(tm_code_before(text, at));
    return script < TM_THAI && script == tm_script_of(tm_code_at(text, at));
}

const char *tm_after_spelling(tm_text text, const char *at, const char *word) {
    for (; (int8_t)*word > 0; word++, at++)
        if (at == tm_end_of(text) || tm_ascii_lower(*at) != (uint8_t)*word)
            return NULL;
    while (*word) {
        int32_t wanted;
        size_t size = tm_decode((const uint8_t *)word, &wanted);
        if (lower_case(tm_code_at(text, at)) != wanted)
            return NULL;
        at += size;
        word += size;
    }
    return splits_word(text, at) ? NULL : at;
}

/* The rows to look a word up in are those of its script, from `first` up to `last`. */
struct rows {
    const tm_language *first, *last;
};

static struct rows rows_for(tm_script script, const tm_language *known) {
    if (script == TM_LATIN && known) {
        const tm_language *only = known->script == TM_LATIN ? known : tm_languages;
        return (struct rows){only, only};
    }
    struct rows rows = {tm_languages, tm_languages};
    while (rows.first->script < script)
        rows.first++;
    for (rows.last = rows.first; rows.last[1].script == script;)
        rows.last++;
    return rows;
}

/* The last byte of a character in UTF-8, which tells most words apart at once. */
static char last_byte(int32_t code) {
    return (char)(code < 0x80 ? code : 0x80 | (code & 0x3F));
}

const char *tm_after_word(tm_text text, const char *at, tm_word_kind kind,
                          const tm_language **language) {
    int32_t code = lower_case(tm_code_at(text, at));
    tm_script script = tm_script_of(code);
    /* Arabic joins "and", "so" and "the" to the next word. */
    if (script == TM_NO_SCRIPT || (script != TM_ARABIC && splits_word(text, at)))
        return NULL;
    const tm_language *known = *language;
    const char *longest = NULL;
    size_t place = script == TM_LATIN ? code >= 0x80 : tm_code_size(code) - 1;
    char wanted = last_byte(code);
    struct rows rows = rows_for(script, known);
    for (const tm_language *row = rows.first; row <= rows.last; row++) {
        for (const char *const *word = row->words[kind]; word && *word; word++) {
            const char *end = (*word)[place] == wanted ? tm_after_spelling(text, at, *word) : NULL;
            if (end && (!longest || end > longest)) {
                longest = end;
                *language = known ? known : row;
            }
        }
    }
    return longest;
}

const char *tm_before_word(tm_text text, const char *at, tm_word_kind kind,
                           const tm_language **language) {
    int32_t code = lower_case(tm_code_before(text, at));
    tm_script script = tm_script_of(code);
    if (script == TM_NO_SCRIPT)
        return NULL;
    const tm_language *known = *language;
    const char *longest = NULL;
    char wanted = last_byte(code);
    struct rows rows = rows_for(script, known);
    for (const tm_language *row = rows.first; row <= rows.last; row++) {
        for (const char *const *word = row->words[kind]; word && *word; word++) {
            size_t size = strlen(*word);
            if ((*word)[size - 1] != wanted || size > (size_t)(at - text.data))
                continue;
            const char *start = at - size;
            if (!tm_is_continuation(*start) && tm_after_spelling(text, start, *word) &&
                !splits_word(text, start) && (!longest || start < longest)) {
                longest = start;
                *language = known ? known : row;
            }
        }
    }
    return longest;
}

static bool is_decoration(int32_t code) {
    static const tm_code_range marks[] = {{0xA0, 0xA0},     {0xAB, 0xAB},     {0xBB, 0xBB},
                                          {0x2002, 0x200F}, {0x2018, 0x201E}, {0x202F, 0x202F},
                                          {0x3000, 0x3000}, {0x300C, 0x3011}, {0xFEFF, 0xFEFF}};
    if (code >= 0x80)
        return TM_IN_RANGES(code, marks);
    return code == ' ' || code == '*' || code == '_' || code == '"' || code == '\'' ||
           code == '`' || code == '\t' || code == '\r';
}

const char *tm_after_decoration(tm_text text, const char *at) {
    for (int32_t code; is_decoration(code = tm_code_at(text, at));)
        at += tm_code_size(code);
    return at;
}

const char *tm_before_decoration(tm_text text, const char *at) {
    for (int32_t code; is_decoration(code = tm_code_before(text, at));)
        at -= tm_code_size(code);
    return at;
}
