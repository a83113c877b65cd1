/* Where the mathematics in a text starts and ends, so that no number is cut out of something
 * larger: "3\sqrt{2}", "2^{10}", "(1, 5)", "3:45" and "16 - 3" are each one expression. */
#pragma once

#include "reading/lexicon.h"

typedef struct {
    tm_text span;
    bool has_numeral; /* other than as a power or an index, so it is false of "x_1" and "m^2" */
} tm_expression;

/* "½" */
static inline bool tm_is_vulgar_fraction(int32_t code) {
    return (code >= 0xBC && code <= 0xBE) || (code >= 0x2150 && code <= 0x215E);
}

/* "²", "₃" */
static inline bool tm_is_raised_or_lowered(int32_t code) {
    return code == 0xB2 || code == 0xB3 || code == 0xB9 || (code >= 0x2070 && code <= 0x2089);
}

/* The first expression from `at` on. Units, and digits within words, are left out. Reading all of a
 * text's expressions in turn takes linear time. */
bool tm_next_expression(tm_text text, const char *at, tm_expression *found);

/* The same, for the first that has a numeral. Its data is NULL where there is none. */
tm_text tm_next_number(tm_text text, const char *at);
