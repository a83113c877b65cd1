/* Testing every byte of a text, sixteen at a time, without reading outside it. */
#pragma once

#include "base/inline.h"
#include "base/utf8.h"

enum { TM_CHUNK = 16 };
typedef uint8_t tm_chunk __attribute__((vector_size(TM_CHUNK)));

TM_INLINE tm_chunk tm_chunk_at(const uint8_t *bytes) {
    tm_chunk chunk;
    memcpy(&chunk, bytes, sizeof chunk);
    return chunk;
}

TM_INLINE bool tm_chunk_any(tm_chunk chunk) {
    uint64_t halves[2];
    memcpy(halves, &chunk, sizeof halves);
    return halves[0] | halves[1];
}

/* All ones in each byte from `first` to `last`. Adding first spares SSE2 an unsigned comparison. */
TM_INLINE tm_chunk tm_chunk_within(tm_chunk chunk, uint8_t first, uint8_t last) {
    typedef int8_t signed_chunk __attribute__((vector_size(TM_CHUNK)));
    signed_chunk shifted = (signed_chunk)(chunk + (uint8_t)(0x7F - last));
    return (tm_chunk)(shifted > (int8_t)(0x7E - (last - first)));
}

TM_INLINE tm_chunk tm_chunk_is(tm_chunk chunk, uint8_t byte) {
    return (tm_chunk)(chunk == byte);
}

/* Flags bytes of the chunk at `bytes`. It may read the three bytes before the chunk. */
typedef tm_chunk tm_chunk_test(const uint8_t *bytes);

/* Whether the test flags any byte. The text reads as if NULs surrounded it. */
TM_INLINE bool tm_any_byte(tm_text text, tm_chunk_test *test) {
    const uint8_t *bytes = tm_bytes(text);
    uint8_t start[3 * TM_CHUNK] = {0};
    if (text.size < TM_CHUNK + 3) {
        memcpy(start + TM_CHUNK, bytes, text.size);
        return tm_chunk_any(test(start + TM_CHUNK) | test(start + 2 * TM_CHUNK));
    }
    memcpy(start + TM_CHUNK, bytes, TM_CHUNK);
    tm_chunk flags = test(bytes + text.size - TM_CHUNK);
    for (size_t at = TM_CHUNK; at + TM_CHUNK < text.size; at += TM_CHUNK)
        flags |= test(bytes + at);
    return tm_chunk_any(flags | test(start + TM_CHUNK));
}
