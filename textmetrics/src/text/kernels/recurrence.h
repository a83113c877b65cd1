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

/* How the last row of a word changes from the column before; each is 0 or 1. All are 0 for a row
 * that grows by one, as the row above the table does. */
typedef struct {
    lanes held;  /* it does not grow */
    lanes falls; /* it shrinks */
    lanes swap;  /* it may start a swap */
} carry;

KERNEL column first_column(void) {
    return (column){.plus = ~(lanes){0}};
}

/* Neighbours always differ here, so `plus` is the whole column and `falls` the whole carry. */
KERNEL carry advance_indel(column *state, lanes matches, carry in) {
    lanes plus = state->plus;
    lanes found = plus & matches;
    lanes sum = plus + in.falls + found;
    lanes kept = plus - found;
    state->plus = sum | kept;
    return (carry){.falls = (found | (kept & ~sum)) >> 63};
}

/* Moves to the next column, whose symbol is in the rows `matches`. */
KERNEL carry advance(tm_edits edits, column *state, lanes matches, carry in) {
    if (edits == TM_INDEL)
        return advance_indel(state, matches, in);

    lanes plus = state->plus, minus = state->minus, swappable = {0};
    if (edits == TM_OSA) {
        swappable = ~state->diagonal & matches;
        lanes swaps = (swappable << 1 | in.swap) & state->matches;
        state->matches = matches;
        matches |= swaps;
    }
    lanes seeds = matches | in.falls;
    lanes found = seeds & plus;
    lanes sum = found + plus;
    lanes held = ~minus & (sum | (plus | seeds));
    lanes falls = found | (plus & ~sum);
    carry out = {held >> 63, falls >> 63, swappable >> 63};

    lanes level = matches | minus;
    held = held << 1 | in.held;
    falls = falls << 1 | in.falls;
    state->plus = falls | (held & ~level);
    state->minus = ~held & level;
    state->diagonal = falls | level;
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
