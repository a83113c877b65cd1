/* The instruction sets that the library has a path for. */
#pragma once

#include "support/test.h"

#include "text/kernels/kernels.h"

static const char *const paths[] = {"avx512", "avx2", "portable"};

/* Skips the test if this processor cannot run them. */
static inline const tm_kernels *need_kernels(const char *path) {
    const tm_kernels *kernels = tm_kernels_named(path);
    if (!kernels)
        skip_test(g_strconcat("this processor has no ", path, NULL));
    return kernels;
}
