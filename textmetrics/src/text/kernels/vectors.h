/* The vector types of one instruction set, and the operations that its file must define. That
 * file first defines TARGET, the attribute that enables the instructions, and LANES. */
#pragma once

#include "base/inline.h"

#define KERNEL TM_INLINE TARGET

typedef uint64_t lanes __attribute__((vector_size(LANES * 8)));
typedef uint8_t byte_lanes __attribute__((vector_size(LANES * 8)));

/* The top bit of each byte, the first byte's lowest. */
KERNEL uint64_t top_bits(byte_lanes bytes);

/* Moves each word up a lane, and puts `first` in the lowest. */
KERNEL lanes shift_in(lanes words, uint64_t first);

/* Lane i is rows[i][i]. */
KERNEL lanes load_diagonal(const uint64_t *const rows[LANES]);
