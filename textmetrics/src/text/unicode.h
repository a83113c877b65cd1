/* What Unicode says of characters: their categories, letter case and normal form. */
#pragma once

#include "base/tm_arena.h"
#include "base/utf8.h"

/* The common Chinese characters: letters with no case, no mark and no other spelling. */
static inline bool tm_is_han(int32_t code) {
    return code >= 0x4E00 && code <= 0x9FBB;
}

/* These five ignore the locale, which <ctype.h> does not. */
static inline bool tm_is_ascii_letter(char c) {
    return (uint8_t)((c | 0x20) - 'a') < 26;
}

static inline bool tm_is_ascii_digit(char c) {
    return (uint8_t)(c - '0') < 10;
}

static inline bool tm_is_ascii_alphanumeric(uint8_t byte) {
    return ((uint8_t)((byte | 0x20) - 'a') < 26) | ((uint8_t)(byte - '0') < 10);
}

static inline bool tm_is_ascii_punctuation(uint8_t byte) {
    return ((uint8_t)(byte - '!') <= '~' - '!') & !tm_is_ascii_alphanumeric(byte);
}

static inline uint8_t tm_ascii_lower(uint8_t byte) {
    return byte | ((uint8_t)(byte - 'A') < 26) << 5;
}

/* Only the case of ASCII letters is ignored. */
static inline bool tm_same_but_for_case(tm_text a, tm_text b) {
    for (size_t i = 0; a.size == b.size && i < a.size; i++)
        if (tm_ascii_lower((uint8_t)a.data[i]) != tm_ascii_lower((uint8_t)b.data[i]))
            return false;
    return a.size == b.size;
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

/* Whether a character of this category is a letter of a script written without spaces. */
bool tm_is_unspaced(int32_t code, tm_category category);

/* Neither case folding nor NFC makes a text longer than this many times its size. */
enum { TM_MAX_GROWTH = 3 };

/* Writes a character's full case folding after what has been written from `start`, and returns the
 * end. İ folds to a plain i, and so does the i with a second dot that lower-casing makes of it. */
uint8_t *tm_put_folded(const uint8_t *start, uint8_t *out, int32_t code);

/* These replace the text, with a copy in the arena where need be. False when out of memory. */
bool tm_fold_case(tm_arena *arena, tm_text *text);
bool tm_lower_case(tm_arena *arena, tm_text *text); /* as Python's str.lower() */
bool tm_normalize(tm_arena *arena, tm_text *text);  /* to NFC */
