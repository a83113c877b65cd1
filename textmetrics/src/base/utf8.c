#include "base/utf8.h"

#include "base/chunks.h"

#include <utf8proc.h>

int tm_text_order(tm_text a, tm_text b) {
    size_t shared = a.size < b.size ? a.size : b.size;
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

/* Reads overlap at the end, so that texts of like sizes take the same branches. */
bool tm_utf8_is_ascii(tm_text text) {
    const uint8_t *bytes = tm_bytes(text);
    if (text.size && bytes[0] >= 0x80)
        return false;
    if (text.size < TM_CHUNK) {
        uint8_t seen = 0;
        for (size_t i = 0; i < text.size; i++)
            seen |= bytes[i];
        return seen < 0x80;
    }
    tm_chunk seen = {0};
    for (size_t start = 0, last = text.size - TM_CHUNK; start < text.size; start += 4 * TM_CHUNK) {
        UNROLLED for (size_t i = 0; i < 4; i++) {
            size_t at = start + i * TM_CHUNK;
            seen |= tm_chunk_at(bytes + (at < last ? at : last));
        }
    }
    return !tm_chunk_any(seen & 0x80);
}

/* Unicode's table 3-7 of well-formed sequences. */
TM_INLINE tm_chunk misplaced_bytes(const uint8_t *bytes) {
    tm_chunk byte = tm_chunk_at(bytes), before = tm_chunk_at(bytes - 1);
    tm_chunk must_continue = tm_chunk_within(before, 0xC0, 0xFF) |
                             tm_chunk_within(tm_chunk_at(bytes - 2), 0xE0, 0xFF) |
                             tm_chunk_within(tm_chunk_at(bytes - 3), 0xF0, 0xFF);
    tm_chunk from_a0 = tm_chunk_within(byte, 0xA0, 0xFF),
             from_90 = tm_chunk_within(byte, 0x90, 0xFF);
    tm_chunk overlong = tm_chunk_within(byte, 0xC0, 0xC1) | (tm_chunk_is(before, 0xE0) & ~from_a0) |
                        (tm_chunk_is(before, 0xF0) & ~from_90);
    tm_chunk surrogate = tm_chunk_is(before, 0xED) & from_a0;
    tm_chunk too_high = tm_chunk_within(byte, 0xF5, 0xFF) | (tm_chunk_is(before, 0xF4) & from_90);
    return (must_continue ^ tm_chunk_within(byte, 0x80, 0xBF)) | overlong | surrogate | too_high;
}

static bool is_cut_short(tm_text text) {
    const uint8_t *end = tm_bytes(text) + text.size;
    return end[-1] >= 0xC0 || (text.size >= 2 && end[-2] >= 0xE0) ||
           (text.size >= 3 && end[-3] >= 0xF0);
}

size_t tm_utf8_valid_size(tm_text text) {
    if (tm_utf8_is_ascii(text) || !(is_cut_short(text) || tm_any_byte(text, misplaced_bytes)))
        return text.size;
    size_t valid = 0;
    int32_t code;
    for (utf8proc_ssize_t size;
         (size = utf8proc_iterate(tm_bytes(text) + valid, text.size - valid, &code)) > 0;)
        valid += size;
    return valid;
}

size_t tm_utf8_characters(tm_text text) {
    const uint8_t *bytes = tm_bytes(text);
    size_t count = text.size;
    /* A count that fits in a byte lets the compiler use every lane of a vector. */
    for (size_t at = 0; at < text.size;) {
        size_t end = text.size - at > 240 ? at + 240 : text.size;
        uint8_t continuations = 0;
        for (; at < end; at++)
            continuations += tm_is_continuation(bytes[at]);
        count -= continuations;
    }
    return count;
}

tm_text tm_utf8_trim_end(tm_text text) {
    while (text.size) {
        int32_t code;
        size_t size = tm_decode_last(tm_bytes(text) + text.size, &code);
        if (!tm_is_space(code))
            break;
        text.size -= size;
    }
    return text;
}

tm_text tm_utf8_trim(tm_text text) {
    while (text.size) {
        int32_t code;
        size_t size = tm_decode(tm_bytes(text), &code);
        if (!tm_is_space(code))
            break;
        text = (tm_text){text.data + size, text.size - size};
    }
    return tm_utf8_trim_end(text);
}

size_t tm_utf8_space_runs(tm_text text) {
    size_t runs = 0;
    bool within = false;
    for (size_t at = 0; at < text.size;) {
        int32_t code;
        at += tm_decode(tm_bytes(text) + at, &code);
        runs += tm_is_space(code) && !within;
        within = tm_is_space(code);
    }
    return runs;
}
