/* Sixteen-byte vectors, which compilers turn into SSE2, NEON or pairs of plain words. */
#include "text/kernels/kernels.h"

#define TARGET
#define LANES 2
#include "text/kernels/vectors.h"

KERNEL uint64_t top_bits(byte_lanes bytes) {
    /* The product brings the top bit of each byte into the highest byte. */
    const uint64_t gather = 0x0002040810204081;
    lanes tops = (lanes)(bytes & 0x80);
    return (tops[0] * gather >> 56) | (tops[1] * gather >> 56 << 8);
}

KERNEL lanes shift_in(lanes words, uint64_t first) {
    return (lanes){first, words[0]};
}

KERNEL lanes load_diagonal(const uint64_t *const rows[LANES]) {
    return (lanes){rows[0][0], rows[1][1]};
}

#include "text/kernels/body.h"

const tm_kernels tm_portable_kernels = KERNELS("portable");
