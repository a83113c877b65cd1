/* Sums kept in separate lanes, which a compiler may hold in vectors without changing the result. */
#pragma once

#include <stddef.h>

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
