/* An output, cut at its Markdown fences. */
#pragma once

#include "score/code/extraction/syntax.h"

struct block {
    char *text;
    bool fenced;
    bool foreign; /* its fence names another language */
    bool cut_off; /* its fence never closes */
};

/* New: struct blocks, with plain newlines. The first is the text before any fence, even if empty.
 */
GArray *blocks_split(const syntax *language, const char *output);
