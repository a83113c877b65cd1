/* The kernels of kernels.h, written on the operations of vectors.h. */
#pragma once

#include "text/kernels/recurrence.h"

#include <string.h>

#define KERNELS(name)                                                                              \
    { name, LANES, mark, locate, decode, sweep, sweep_bundle }

/* ---- Bytes ---------------------------------------------------------------------------------- */

enum { BLOCK_VECTORS = TM_BLOCK / sizeof(byte_lanes) };

typedef int8_t signed_lanes __attribute__((vector_size(sizeof(byte_lanes))));

/* Adding `shift` moves a range to the top of the signed bytes, where one comparison finds it. */
typedef struct {
    byte_lanes shift;
    signed_lanes below;
} byte_range;

KERNEL byte_range range_of(uint8_t first, uint8_t last) {
    return (byte_range){(byte_lanes){0} + (uint8_t)(INT8_MAX - last),
                        (signed_lanes){0} + (int8_t)(INT8_MAX - 1 - (last - first))};
}

KERNEL uint64_t mark_block(const uint8_t *bytes, const byte_range *ranges, size_t count) {
    byte_lanes inside[BLOCK_VECTORS] = {0};
    for (const byte_range *range = ranges; range < ranges + count; range++) {
        UNROLLED for (size_t v = 0; v < BLOCK_VECTORS; v++) {
            byte_lanes vector;
            memcpy(&vector, bytes + v * sizeof vector, sizeof vector);
            inside[v] |= (byte_lanes)((signed_lanes)(vector + range->shift) > range->below);
        }
    }
    uint64_t bits = 0;
    UNROLLED for (size_t v = 0; v < BLOCK_VECTORS; v++) {
        bits |= top_bits(inside[v]) << (v * sizeof(byte_lanes));
    }
    return bits;
}

static TARGET void mark(const uint8_t *bytes, size_t blocks, tm_byte_set set, uint64_t *bits) {
    byte_range ranges[TM_MAX_RANGES];
    for (size_t i = 0; i < set.size / 2; i++)
        ranges[i] = range_of(set.bounds[2 * i], set.bounds[2 * i + 1]);
    for (size_t block = 0; block < blocks; block++)
        bits[block] = mark_block(bytes + block * TM_BLOCK, ranges, set.size / 2);
}

/* Bits are taken in runs, set or not, because a loop that stopped at the last would be mispredicted
 * once in every block. Two runs hold the words of a block of English. */
enum { BIT_RUN = 8 };

/* Clears it and returns its place, which is the last if no bit is set. */
KERNEL unsigned take_lowest_bit(uint64_t *bits) {
    unsigned place = __builtin_ctzll(*bits | UINT64_C(1) << 63);
    *bits &= *bits - 1;
    return place;
}

static TARGET size_t locate(const uint64_t *bits, size_t blocks, uint32_t *positions) {
    size_t count = 0;
    for (size_t block = 0; block < blocks; block++) {
        uint64_t left = bits[block];
        uint32_t *next = positions + count;
        count += __builtin_popcountll(left);
        do {
            UNROLLED for (int i = 0; i < BIT_RUN; i++) {
                *next++ = block * TM_BLOCK + take_lowest_bit(&left);
            }
        } while (left);
    }
    return count;
}

/* What each byte of a block would be as the first of a character. */
KERNEL void decode_every_byte(const uint8_t *restrict bytes, uint16_t *restrict codes) {
    NOT_UNROLLED for (size_t i = 0; i < TM_BLOCK; i++) {
        int16_t first = bytes[i];
        uint16_t of_two = (first & 0x1F) << 6 | (bytes[i + 1] & 0x3F);
        uint16_t of_three = of_two << 6 | (bytes[i + 2] & 0x3F);
        codes[i] = first < 0x80 ? first : first < 0xE0 ? of_two : of_three;
    }
}

static TARGET size_t decode(const uint8_t *bytes, size_t size, uint16_t *units) {
    const byte_range continuation = range_of(0x80, 0xBF), first_of_four = range_of(0xF0, 0xFF);
    size_t count = 0;
    for (const uint8_t *block = bytes; block < bytes + size; block += TM_BLOCK) {
        if (mark_block(block, &first_of_four, 1))
            return SIZE_MAX;
        uint16_t codes[TM_BLOCK], *next = units + count;
        decode_every_byte(block, codes);
        uint64_t left = ~mark_block(block, &continuation, 1);
        count += __builtin_popcountll(left);
        do {
            UNROLLED for (int i = 0; i < BIT_RUN; i++) {
                *next++ = codes[take_lowest_bit(&left)];
            }
        } while (left);
    }
    return count;
}

/* ---- Distances ------------------------------------------------------------------------------ */

/*
 * A word needs the carry of the word above in the same column, so all the words of a stripe can
 * advance at once if each runs a column behind the last. Until its first column arrives, a word
 * sees no match and no change above it, which leaves it as it is.
 */
typedef struct {
    column columns[TM_MAX_REGISTERS];
    carry carries[TM_MAX_REGISTERS];
} wavefront;

KERNEL lanes load_matches(const tm_stripe *stripe, ptrdiff_t step, int index, int registers) {
    const uint64_t *rows[LANES];
    UNROLLED for (int lane = 0; lane < LANES; lane++) {
        ptrdiff_t word = lane * registers + index;
        rows[lane] = stripe->masks + stripe->offsets[step - word] + index * LANES;
    }
    return load_diagonal(rows);
}

KERNEL void advance_wavefront(const tm_stripe *stripe, wavefront *front, ptrdiff_t step,
                              tm_edits edits, int registers) {
    carry *last = &front->carries[registers - 1];
    const tm_carry *above = &stripe->carries[step];
    carry first = {shift_in(last->held, above->held), shift_in(last->falls, above->falls),
                   shift_in(last->swap, above->swap)};
    UNROLLED for (int i = registers - 1; i >= 0; i--) {
        lanes matches = load_matches(stripe, step, i, registers);
        carry in = i ? front->carries[i - 1] : first;
        front->carries[i] = advance(edits, &front->columns[i], matches, in);
    }
    tm_carry *below = &stripe->carries[step - (registers * LANES - 1)];
    below->falls = last->falls[LANES - 1];
    if (edits != TM_INDEL)
        below->held = last->held[LANES - 1];
    if (edits == TM_OSA)
        below->swap = last->swap[LANES - 1];
}

KERNEL ptrdiff_t word_growth(const wavefront *front, size_t word, size_t rows, tm_edits edits,
                             int registers) {
    uint64_t plus[TM_MAX_REGISTERS][LANES], minus[TM_MAX_REGISTERS][LANES];
    UNROLLED for (int i = 0; i < registers; i++) {
        lanes column_plus = front->columns[i].plus, column_minus = front->columns[i].minus;
        memcpy(plus[i], &column_plus, sizeof(lanes));
        memcpy(minus[i], &column_minus, sizeof(lanes));
    }
    size_t index = word % registers, lane = word / registers;
    return growth(edits, plus[index][lane], minus[index][lane], rows);
}

KERNEL ptrdiff_t sweep_with(tm_stripe stripe, tm_edits edits, int registers) {
    wavefront front;
    UNROLLED for (int i = 0; i < registers; i++) {
        front.columns[i] = first_column();
        front.carries[i] = (carry){.held = (lanes){0} + 1};
    }
    ptrdiff_t total = 0;
    for (ptrdiff_t step = 0, word = 1 - stripe.columns; word * TM_BLOCK < (ptrdiff_t)stripe.rows;
         step++, word++) {
        advance_wavefront(&stripe, &front, step, edits, registers);
        if (!TM_LIKELY(word < 0)) /* the words reach the last column one by one */
            total += word_growth(&front, word, stripe.rows - word * TM_BLOCK, edits, registers);
    }
    return total;
}

KERNEL ptrdiff_t sweep_edits(const tm_stripe *stripe, tm_edits edits) {
    switch (stripe->registers) {
    case 1:
        return sweep_with(*stripe, edits, 1);
    case 2:
        return sweep_with(*stripe, edits, 2);
    case 3:
        return sweep_with(*stripe, edits, 3);
    default:
        return sweep_with(*stripe, edits, TM_MAX_REGISTERS);
    }
}

static TARGET ptrdiff_t sweep(const tm_stripe *stripe) {
    switch (stripe->edits) {
    case TM_INDEL:
        return sweep_edits(stripe, TM_INDEL);
    case TM_LEVENSHTEIN:
        return sweep_edits(stripe, TM_LEVENSHTEIN);
    default:
        return sweep_edits(stripe, TM_OSA);
    }
}

/* Sweeps the tables from `first` that fit in some registers for each word. Each table's distance is
 * read off as its last column passes. */
KERNEL void sweep_tables(tm_bundle *bundle, size_t first, tm_edits edits, size_t words,
                         size_t registers) {
    column states[TM_MAX_REGISTERS][TM_BUNDLE_WORDS];
    UNROLLED for (size_t i = 0; i < registers; i++) {
        UNROLLED for (size_t word = 0; word < words; word++) {
            states[i][word] = first_column();
        }
    }
    size_t end =
        first + registers * LANES < bundle->count ? first + registers * LANES : bundle->count;
    for (size_t table = first, step = 0; table < end;) {
        for (size_t last = bundle->columns[table]; step < last; step++) {
            UNROLLED for (size_t i = 0; i < registers; i++) {
                carry from_above = {0};
                UNROLLED for (size_t word = 0; word < words; word++) {
                    lanes matches;
                    memcpy(&matches, &bundle->matches[step * words + word][first + i * LANES],
                           sizeof matches);
                    from_above = advance(edits, &states[i][word], matches, from_above);
                }
            }
        }
        uint64_t plus[TM_BUNDLE_WORDS][TM_BUNDLE_PAIRS], minus[TM_BUNDLE_WORDS][TM_BUNDLE_PAIRS];
        UNROLLED for (size_t i = 0; i < registers; i++) {
            UNROLLED for (size_t word = 0; word < words; word++) {
                lanes column_plus = states[i][word].plus, column_minus = states[i][word].minus;
                memcpy(&plus[word][i * LANES], &column_plus, sizeof(lanes));
                memcpy(&minus[word][i * LANES], &column_minus, sizeof(lanes));
            }
        }
        for (; table < end && bundle->columns[table] == step; table++) {
            ptrdiff_t distance = step;
            UNROLLED for (size_t word = 0; word < words; word++) {
                distance += growth(edits, plus[word][table - first], minus[word][table - first],
                                   bundle->rows[table] - word * TM_BLOCK);
            }
            bundle->distances[table] = distance;
        }
    }
}

KERNEL void sweep_bundle_with(tm_bundle *bundle, tm_edits edits, size_t words) {
    size_t most = TM_BUNDLE_PAIRS / LANES, registers = TM_MAX_REGISTERS / words;
    registers = registers < most ? registers : most;
    for (size_t first = 0; first < bundle->count; first += registers * LANES)
        sweep_tables(bundle, first, edits, words, registers);
}

KERNEL void sweep_bundle_edits(tm_bundle *bundle, tm_edits edits) {
    switch (bundle->words) {
    case 1:
        sweep_bundle_with(bundle, edits, 1);
        break;
    case 2:
        sweep_bundle_with(bundle, edits, 2);
        break;
    case 3:
        sweep_bundle_with(bundle, edits, 3);
        break;
    default:
        sweep_bundle_with(bundle, edits, TM_BUNDLE_WORDS);
        break;
    }
}

static TARGET void sweep_bundle(tm_bundle *bundle) {
    if (bundle->edits == TM_OSA)
        sweep_bundle_edits(bundle, TM_OSA);
    else
        sweep_bundle_edits(bundle, TM_LEVENSHTEIN);
}
