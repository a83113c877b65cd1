#pragma once

#include "caller/builtin.h"
#include "caller/cache.h"
#include "caller/link.h"

struct sb_runner {
    const struct sb_language *language;
    const struct sb_builtin *builtin; /* never NULL */
    struct sb_layers layers;
    struct sb_toolchain toolchain;
    struct sb_cache cache;
    char supervisor[PATH_MAX];
    struct sb_plan plan;
};
