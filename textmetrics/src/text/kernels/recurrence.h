/*
 * One column of 64 rows of a table of edit distances, as bit vectors of the differences between
 * neighbouring cells: Myers (1999) for Levenshtein, Hyyrö (2003) for swaps, and Crochemore et al.
 * (2001) for insertions and deletions alone.
 *
 * The file that includes this defines KERNEL and `lanes`, which is a word or a vector of words.
 */
#pragma once

#include "text/symbols.h"

typedef struct {
    lanes plus, minus;       /* rows that are one more, or one less, than the row above */
    lanes diagonal, matches; /* for swaps: rows equal to their upper left, and the last matches */
} column;

/* What crosses from the last row of a word to the first of the next: each is 0 or 1. */
typedef struct {
    lanes plus, minus, swap;
} carry;

KERNEL column first_column(void) {
    return (column){.plus = ~(lanes){0}};
}

/* Neighbours always differ here, so `plus` is the whole column and `minus` the whole carry. */
KERNEL carry advance_indel(column *state, lanes matches, carry in) {
    lanes plus = state->plus;
    lanes found = plus & matches;
    lanes sum = plus + found + in.minus;
    state->plus = sum | (plus & ~matches);
    return (carry){.minus = (found | (plus & ~sum)) >> 63};
}

/* Moves to the next column, whose symbol is in the rows `matches`. */
KERNEL carry advance(tm_edits edits, column *state, lanes matches, carry in) {
    if (edits == TM_INDEL)
        return advance_indel(state, matches, in);

    carry out = {0};
    lanes seeds = matches | in.minus;
    lanes diagonal = (((seeds & state->plus) + state->plus) ^ state->plus) | seeds | state->minus;
    if (edits == TM_OSA) {
        lanes swappable = ~state->diagonal & matches;
        diagonal |= (swappable << 1 | in.swap) & state->matches;
        out.swap = swappable >> 63;
        state->diagonal = diagonal;
        state->matches = matches;
    }
    lanes rises = state->minus | ~(diagonal | state->plus);
    lanes falls = diagonal & state->plus;
    out.plus = rises >> 63;
    out.minus = falls >> 63;
    rises = rises << 1 | in.plus;
    falls = falls << 1 | in.minus;
    state->plus = falls | ~(diagonal | rises);
    state->minus = rises & diagonal;
    return out;
}

/* How much the distance grows down the first `rows` rows of one word of a column. */
KERNEL ptrdiff_t growth(tm_edits edits, uint64_t plus, uint64_t minus, size_t rows) {
    uint64_t used = rows < 64 ? (UINT64_C(1) << rows) - 1 : UINT64_MAX;
    ptrdiff_t rises = __builtin_popcountll(plus & used);
    if (edits == TM_INDEL)
        return 2 * rises - (ptrdiff_t)(rows < 64 ? rows : 64);
    return rises - __builtin_popcountll(minus & used);
}
