/*
 * With `--base-url -`, the model is whoever started the program. It gets a line on standard output,
 * {"requests": [BODY, ...]}, and answers with a line on standard input that lists an output for
 * each: a text, or a message with `content` or `tool_calls`, and perhaps `finish_reason`.
 */
#pragma once

#include "model/client/client.h"

/* Takes up to `size` exchanges and sees them to their end. Returns whether there were any, and adds
 * its requests to *answered. */
bool round_run(const struct exchange_source *source, size_t size, size_t *answered);
