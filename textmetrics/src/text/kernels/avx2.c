#include "text/kernels/kernels.h"

#ifdef __x86_64__
#include <immintrin.h>

#define TARGET __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define LANES 4
#include "text/kernels/vectors.h"

KERNEL uint64_t top_bits(byte_lanes bytes) {
    return (uint32_t)_mm256_movemask_epi8((__m256i)bytes);
}

KERNEL lanes shift_in(lanes words, uint64_t first) {
    __m256i rotated = _mm256_permute4x64_epi64((__m256i)words, 0x93);
    return (lanes)_mm256_blend_epi32(rotated, _mm256_set1_epi64x((long long)first), 0x03);
}

KERNEL __m256i load(const uint64_t *words) {
    return _mm256_loadu_si256((const __m256i *)words);
}

KERNEL lanes load_diagonal(const uint64_t *const rows[LANES]) {
    __m256i low = _mm256_blend_epi32(load(rows[0]), load(rows[1]), 0x0C);
    __m256i high = _mm256_blend_epi32(load(rows[2]), load(rows[3]), 0xC0);
    return (lanes)_mm256_blend_epi32(low, high, 0xF0);
}

#include "text/kernels/body.h"

const tm_kernels tm_avx2_kernels = KERNELS("avx2");
#endif
