/* The little that the core needs to know of texts. */
#pragma once

#include "textmetrics.h"

#include <string.h>

#define TM_TEXT_OF(literal) ((tm_text){(literal), sizeof(literal) - 1})

static inline bool tm_same_text(tm_text a, tm_text b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

/* As strcmp. */
int tm_text_order(tm_text a, tm_text b);

bool tm_utf8_is_ascii(tm_text text);

/* The size of the longest start of `text` that is valid. */
size_t tm_utf8_valid_size(tm_text text);

/* The rest take valid text. White space is what Python's str.split takes it to be. */
size_t tm_utf8_characters(tm_text text);
tm_text tm_utf8_trim(tm_text text);
size_t tm_utf8_space_runs(tm_text text);
