/* For each symbol, a bit mask of the positions that hold it. */
#pragma once

#include "base/inline.h"
#include "text/workspace.h"

/* Symbol s has its mask for this block of up to TM_BLOCK symbols at masks[s * stride]. */
TM_INLINE void tm_masks_set(uint64_t *masks, size_t stride, tm_sequence block) {
    uint64_t bit = 1;
    UNROLLED for (size_t i = 0; i < block.count; i++, bit <<= 1) {
        masks[block.ids[i] * stride] |= bit;
    }
    masks[0] = 0;
}

TM_INLINE void tm_masks_clear(uint64_t *masks, size_t stride, tm_sequence block) {
    for (size_t i = 0; i < block.count; i++)
        masks[block.ids[i] * stride] = 0;
}

/* Up to `most` symbols from `start`. */
static inline tm_sequence tm_part(tm_sequence sequence, size_t start, size_t most) {
    return (tm_sequence){sequence.ids + start, tm_min(most, sequence.count - start)};
}

static inline tm_sequence tm_block_of(tm_sequence sequence, size_t block) {
    return tm_part(sequence, block * TM_BLOCK, TM_BLOCK);
}

/* The masks of a whole sequence, `words` for each symbol. NULL when out of memory. */
TM_INLINE uint64_t *tm_masks_new(tm_arena *arena, tm_sequence sequence, size_t alphabet,
                                 size_t words) {
    uint64_t *masks = TM_NEW_ZEROED(arena, uint64_t, alphabet * words);
    for (size_t word = 0; masks && word < words; word++)
        tm_masks_set(masks + word, words, tm_block_of(sequence, word));
    return masks;
}
