/* What a toolchain builds once and all its samples read, such as a precompiled header. */
#pragma once

#include "caller/toolchain.h"

struct sb_cache {
    char path[PATH_MAX]; /* empty when the language builds nothing */
    bool temporary;
    const char *tool, *script;
};

/* Makes the toolchain's folder under `parent`, or a temporary one if that is NULL or cannot be
 * written, and shows it to programs as $CACHE. Borrows the toolchain and the script. */
bool sb_cache_open(struct sb_cache *cache, const char *parent, const char *script,
                   struct sb_toolchain *toolchain, struct sb_error *error);
void sb_cache_close(const struct sb_cache *cache);

/* Runs the script, unless some thread or process has done so before. */
bool sb_cache_fill(const struct sb_cache *cache, struct sb_error *error);

/* $TMPDIR, or /tmp. */
const char *sb_temporary_folder(void);
