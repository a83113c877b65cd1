#pragma once

#include "common/buffer.h"

/* Runs one of our own shell scripts, unconfined, with $TOOL set. Given a `cache`, it runs in that
 * folder, with $CACHE set. `output` gets its standard output; the error quotes its error output. */
bool sb_script_run(const char *script, const char *tool, const char *cache,
                   struct sb_buffer *output, struct sb_error *error);
