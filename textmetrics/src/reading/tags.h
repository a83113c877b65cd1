/*
 * Finding the tags and special tokens that models write around their answers. In the spelling of a
 * tag, a * after the first few bytes stands for a short run of anything, such as a suffix that
 * differs from model to model. The texts need not be valid UTF-8.
 */
#pragma once

#include "base/chunks.h"

/* The size of the tag if the text starts with it, else 0. */
size_t tm_tag_size(tm_text text, const char *spelling);

/* The tag's first occurrence. Its `data` is NULL if there is none. */
tm_text tm_find_tag(tm_text text, const char *spelling);

/* The first place where a closing tag or a special token may start, or NULL: at "<｜" or "◁/", or
 * where two letters follow "</", "<|", "<c" or "[/". One quick pass serves for all tags. */
const char *tm_next_tag(tm_text text);

/* Quicker still: false if the text has no "<", "[/" or "◁/". */
TM_INLINE bool tm_may_hold_tag(tm_text text) {
    enum { STEP = 4 * TM_CHUNK };
    if (text.size >= 4 && text.size < TM_CHUNK) { /* a label: four pieces that overlap cover it */
        size_t last = text.size - 4,
               offsets[] = {0, last < 4 ? last : 4, last < 8 ? last : 8, last};
        uint8_t pieces[TM_CHUNK];
        for (size_t i = 0; i < 4; i++)
            memcpy(pieces + 4 * i, text.data + offsets[i], 4);
        tm_chunk chunk = tm_chunk_at(pieces);
        return tm_chunk_any(tm_chunk_is(chunk, '<') | tm_chunk_is(chunk, '/'));
    }
    if (text.size < TM_CHUNK || text.size > 2 * (size_t)STEP)
        return memchr(text.data, '<', text.size) ||
               (memchr(text.data, '/', text.size) &&
                (memchr(text.data, '[', text.size) || memchr(text.data, "◁"[1], text.size)));
    tm_chunk seen = {0};
    for (size_t start = 0, last = text.size - TM_CHUNK; start < text.size; start += STEP) {
#pragma GCC unroll 4
        for (size_t at = start; at < start + STEP; at += TM_CHUNK) {
            tm_chunk chunk = tm_chunk_at(tm_bytes(text) + (at < last ? at : last));
            seen |= tm_chunk_is(chunk, '<') | tm_chunk_is(chunk, '/');
        }
    }
    return tm_chunk_any(seen);
}

/* Whether the text only speaks of a tag in it: the tag is quoted, in a comment or a fenced block
 * of code, or a word of a sentence. It may read all the text, so ask about only a few tags. */
bool tm_tag_is_mentioned(tm_text text, tm_text tag);
