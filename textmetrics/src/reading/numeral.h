/* One number as people write it, in the digits, marks and scale words of lexicon.h's languages. */
#pragma once

#include "base/tm_arena.h"
#include "reading/lexicon.h"

/* Digits alone, with no zero to spare: such a text is its own canonical decimal. */
static inline bool tm_is_plain_integer(tm_text text) {
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] < '0' || text.data[i] > '9')
            return false;
    return text.size == 1 || (text.size > 1 && text.data[0] != '0');
}

/* The end of the digits that start at `at`, with the marks between them and any exponent:
 * "1,250.5", "3 450", ".5", "2e-3". NULL where none start. */
const char *tm_numeral_end(tm_text text, const char *at);

/* The end of a word such as "million" or "万" that stands at `at` or after a space, or NULL. */
const char *tm_scale_end(tm_text text, const char *at);

/* These give the end of a minus sign or a currency sign at `at`, or NULL. */
const char *tm_minus_end(tm_text text, const char *at);
const char *tm_currency_end(tm_text text, const char *at);

/*
 * The canonical decimal of a part of `text` that is wholly one amount: "-$1,200.50", "1.2 million",
 * "3万5千". It is exact at any length. Its data is NULL for anything else, or when the arena fails.
 * The language decides what "1.250" is; without it, the words around the amount do.
 */
tm_text tm_amount_decimal(tm_text text, tm_text amount, const tm_language *language,
                          tm_arena *arena);

/* The same, for a text that is a number in English words or Chinese numerals, and no more. */
tm_text tm_words_decimal(tm_text words, tm_arena *arena);
