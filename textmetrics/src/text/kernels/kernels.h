/*
 * The loops that are compiled once for each instruction set, and the choice between them.
 *
 * avx512.c, avx2.c and portable.c each define a vector type and a few operations on it, and then
 * include body.h, so that every path runs the same logic.
 */
#pragma once

#include "text/symbols.h"
#include "text/word.h"

enum {
    TM_BLOCK = 64,        /* the bytes, or rows of a table of distances, that one mask covers */
    TM_MAX_REGISTERS = 4, /* the vectors that a stripe spans */
    TM_MAX_LANES = 8,
    TM_MAX_STRIPE_WORDS = TM_MAX_REGISTERS * TM_MAX_LANES
};

enum { TM_MAX_RANGES = 9 };

/* Up to that many ranges of bytes, written as pairs of first and last: TM_BYTES("09az"). */
typedef struct {
    const char *bounds;
    size_t size;
} tm_byte_set;

/* The array's size is negative, which does not compile, when there are too many. */
#define TM_BYTES(pairs)                                                                            \
    ((tm_byte_set){                                                                                \
        pairs, sizeof(char[sizeof(pairs) / 2 <= TM_MAX_RANGES ? (int)sizeof(pairs) - 1 : -1])})

/* How one row of a table of distances changes from a column to the next; see recurrence.h. */
typedef struct {
    uint64_t held, falls, swap;
} tm_carry;

/*
 * Some rows of a table of distances, TM_BLOCK to a word. Word w is lane w / registers of register
 * w % registers. `offsets` and `carries` need TM_MAX_STRIPE_WORDS spare elements on either side,
 * and the spare offsets must lead to masks of zeros.
 */
typedef struct {
    tm_edits edits;
    size_t registers;
    size_t rows, columns;
    const uint64_t *masks;   /* for each symbol, the rows that hold it, register by register */
    const uint32_t *offsets; /* for each column, where its symbol's masks start */
    tm_carry *carries;       /* for each column: those of the row above, then of the last word */
} tm_stripe;

enum { TM_BUNDLE_PAIRS = 16, TM_BUNDLE_WORDS = 4 };

/* Small tables with one number of words, side by side, in order of their numbers of columns. */
typedef struct {
    tm_edits edits; /* TM_LEVENSHTEIN or TM_OSA */
    size_t count, words;
    /* For each word of each column, the rows that match. Places that no table has may hold
     * anything. */
    uint64_t (*matches)[TM_BUNDLE_PAIRS];
    uint32_t rows[TM_BUNDLE_PAIRS], columns[TM_BUNDLE_PAIRS], distances[TM_BUNDLE_PAIRS];
} tm_bundle;

typedef struct {
    const char *name;
    size_t lanes; /* 64-bit words in a vector */

    /* Sets a bit for each byte that is in the set, and clears the others. */
    void (*mark)(const uint8_t *bytes, size_t blocks, tm_byte_set set, uint64_t *bits);
    /* Writes the position of each set bit, and up to TM_BLOCK more. Returns how many are set. */
    size_t (*locate)(const uint64_t *bits, size_t blocks, uint32_t *positions);
    /* Writes each character of valid UTF-8 as a 16-bit unit, and up to TM_BLOCK more. The text must
     * be followed by TM_BLOCK + 2 continuation bytes. Returns how many characters it has, or
     * SIZE_MAX if one is past U+FFFF. */
    size_t (*decode)(const uint8_t *bytes, size_t size, uint16_t *units);
    /* Returns how much the distance grows down the stripe's last column. */
    ptrdiff_t (*sweep)(const tm_stripe *stripe);
    /* Fills in the distances. */
    void (*sweep_bundle)(tm_bundle *bundle);
} tm_kernels;

/* The kernels of that name: avx512, avx2 or portable. NULL if this processor cannot run them. */
const tm_kernels *tm_kernels_named(const char *name);

/* Those that ASSAY_ISA names, else the fastest. NULL, with an error, if it names none that run. */
const tm_kernels *tm_kernels_select(tm_error *error);

extern const tm_kernels tm_avx512_kernels, tm_avx2_kernels, tm_portable_kernels;
