/* Loops over numbers, written so that a compiler may use vectors without changing the result. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Only an exponent of all ones carries into the sign bit. */
static inline bool tm_all_finite(const double *numbers, size_t count) {
    uint64_t carries = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, &numbers[i], sizeof bits);
        carries |= (bits & 0x7FF0000000000000U) + 0x0010000000000000U;
    }
    return !(carries >> 63);
}

enum { TM_LANES = 8 };

#define TM_DEFINE_LANE_SUM(name, term)                                                             \
    static inline double name(const double *a, const double *b, size_t count) {                    \
        double lanes[TM_LANES] = {0};                                                              \
        size_t i = 0;                                                                              \
        for (; i + TM_LANES <= count; i += TM_LANES)                                               \
            for (size_t lane = 0; lane < TM_LANES; lane++)                                         \
                lanes[lane] += term(a[i + lane], b[i + lane]);                                     \
        double sum = 0;                                                                            \
        for (; i < count; i++)                                                                     \
            sum += term(a[i], b[i]);                                                               \
        for (size_t lane = 0; lane < TM_LANES; lane++)                                             \
            sum += lanes[lane];                                                                    \
        return sum;                                                                                \
    }

static inline double tm_product(double a, double b) {
    return a * b;
}

static inline double tm_squared_gap(double a, double b) {
    return (a - b) * (a - b);
}

TM_DEFINE_LANE_SUM(tm_dot, tm_product)
TM_DEFINE_LANE_SUM(tm_squared_distance, tm_squared_gap)
