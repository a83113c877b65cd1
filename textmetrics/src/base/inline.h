/* For loops that are written once and compiled for each of a few constant arguments. */
#pragma once

#define TM_INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")
#define NOT_UNROLLED _Pragma("GCC unroll 1") /* a short loop that should become vector code */
#define TM_LIKELY(condition) __builtin_expect(!!(condition), 1)
