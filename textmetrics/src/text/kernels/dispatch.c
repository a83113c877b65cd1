#include "text/kernels/kernels.h"

#include "base/failure.h"

#include <stdlib.h>
#include <string.h>

#ifdef __x86_64__
static bool has_avx2(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
           __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
}

static bool has_avx512(void) {
    return has_avx2() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw");
}
#endif

static bool always(void) {
    return true;
}

/* The fastest first. */
static const struct {
    const tm_kernels *kernels;
    bool (*runs_here)(void);
} paths[] = {
#ifdef __x86_64__
    {&tm_avx512_kernels, has_avx512},
    {&tm_avx2_kernels, has_avx2},
#endif
    {&tm_portable_kernels, always},
};

/* An empty name stands for any. */
const tm_kernels *tm_kernels_named(const char *name) {
    for (size_t i = 0; i < sizeof paths / sizeof paths[0]; i++)
        if ((!*name || strcmp(name, paths[i].kernels->name) == 0) && paths[i].runs_here())
            return paths[i].kernels;
    return NULL;
}

const tm_kernels *tm_kernels_select(tm_error *error) {
    const char *forced = getenv("ASSAY_ISA");
    const tm_kernels *kernels = tm_kernels_named(forced ? forced : "");
    if (!kernels)
        tm_fail(error, TM_ERROR_METRIC,
                "ASSAY_ISA is '%.32s', which this processor cannot run; unset it, or name one of "
                "avx512, avx2 and portable that it has",
                forced);
    return kernels;
}
