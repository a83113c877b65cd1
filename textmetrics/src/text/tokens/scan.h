/*
 * What every tokeniser is built on. A text is copied, its bytes are classified into bit masks, and
 * a tokeniser's rules are then word operations on those masks.
 */
#pragma once

#include "text/unicode.h"
#include "text/workspace.h"

typedef struct {
    tm_workspace *workspace;
    uint8_t *bytes; /* a copy, followed by at least TM_WORD_HEAD spaces */
    size_t size;
    size_t blocks; /* of each mask; they cover at least one of those spaces */
} tm_scan;

bool tm_scan_start(tm_scan *scan, tm_workspace *workspace, tm_text text);
void tm_scan_lower_ascii(tm_scan *scan);

/* These return a mask with a bit for each byte, or NULL when out of memory. */
uint64_t *tm_scan_mark(const tm_scan *scan, tm_byte_set set);
uint64_t *tm_scan_mark_spaces(const tm_scan *scan); /* of any script */

/* The runs of bytes that are not in `gaps`, each cut again before any byte in `cuts`, which may
 * be NULL. The spaces that follow the text must be gaps. */
bool tm_scan_words(const tm_scan *scan, const uint64_t *gaps, const uint64_t *cuts,
                   tm_words *words);

/* The words between whitespace. */
bool tm_split_at_spaces(tm_workspace *workspace, tm_text text, tm_words *words);

static inline bool tm_bit(const uint64_t *mask, size_t at) {
    return mask[at / TM_BLOCK] >> (at % TM_BLOCK) & 1;
}

static inline void tm_set_bit(uint64_t *mask, size_t at) {
    mask[at / TM_BLOCK] |= UINT64_C(1) << (at % TM_BLOCK);
}

static inline void tm_clear_bit(uint64_t *mask, size_t at) {
    mask[at / TM_BLOCK] &= ~(UINT64_C(1) << (at % TM_BLOCK));
}

static inline void tm_set_bits(uint64_t *mask, size_t at, size_t count) {
    while (count--)
        tm_set_bit(mask, at++);
}

/* One block's bytes that follow a byte of the mask. */
static inline uint64_t tm_following(const uint64_t *mask, size_t block) {
    return mask[block] << 1 | (block ? mask[block - 1] >> 63 : 0);
}

/* Visits the set bits of a mask in order:
 *     for (tm_bits bits = tm_bits_of(scan, mask); tm_next_bit(&bits);) ... bits.at ...  */
typedef struct {
    size_t at;
    const uint64_t *mask;
    size_t block, blocks;
    uint64_t left;
} tm_bits;

static inline tm_bits tm_bits_of(const tm_scan *scan, const uint64_t *mask) {
    return (tm_bits){.mask = mask, .blocks = scan->blocks, .left = mask[0]};
}

static inline bool tm_next_bit(tm_bits *bits) {
    while (!bits->left) {
        if (++bits->block == bits->blocks)
            return false;
        bits->left = bits->mask[bits->block];
    }
    bits->at = bits->block * TM_BLOCK + __builtin_ctzll(bits->left);
    bits->left &= bits->left - 1;
    return true;
}
