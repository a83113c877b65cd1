#include "text/kernels/kernels.h"

#ifdef __x86_64__
#include <immintrin.h>

#define TARGET __attribute__((target("avx512f,avx512bw,bmi,bmi2,popcnt")))
#define LANES 8
#include "text/kernels/vectors.h"

KERNEL uint64_t top_bits(byte_lanes bytes) {
    return _mm512_movepi8_mask((__m512i)bytes);
}

KERNEL lanes shift_in(lanes words, uint64_t first) {
    return (lanes)_mm512_alignr_epi64((__m512i)words, _mm512_set1_epi64((long long)first), 7);
}

KERNEL lanes load_diagonal(const uint64_t *const rows[LANES]) {
    __m512i words = _mm512_loadu_si512(rows[0]);
    UNROLLED for (int lane = 1; lane < LANES; lane++) {
        words = _mm512_mask_loadu_epi64(words, 1 << lane, rows[lane]);
    }
    return (lanes)words;
}

#include "text/kernels/body.h"

const tm_kernels tm_avx512_kernels = KERNELS("avx512");
#endif
