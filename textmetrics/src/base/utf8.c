#include "base/utf8.h"

#include <stdint.h>
#include <utf8proc.h>

int tm_text_order(tm_text a, tm_text b) {
    size_t shared = a.size < b.size ? a.size : b.size;
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

static uint64_t word_at(const char *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static const uint64_t HIGH_BITS = 0x8080808080808080U;

bool tm_utf8_is_ascii(tm_text text) {
    uint64_t seen = 0;
    if (text.size >= 8) {
        for (size_t i = 0; i + 8 < text.size; i += 8)
            seen |= word_at(text.data + i);
        seen |= word_at(text.data + text.size - 8);
    } else {
        for (size_t i = 0; i < text.size; i++)
            seen |= (uint8_t)text.data[i];
    }
    return !(seen & HIGH_BITS);
}

static bool continues(uint8_t byte) {
    return (byte & 0xC0) == 0x80;
}

/* 0 when the bytes are not a character. Those of living scripts are settled without a call. */
static size_t character_size(const uint8_t *bytes, size_t left) {
    uint8_t lead = bytes[0];
    if (lead < 0x80)
        return left >= 8 && !(word_at((const char *)bytes) & HIGH_BITS) ? 8 : 1;
    if (left >= 2 && lead >= 0xC2 && lead <= 0xDF && continues(bytes[1]))
        return 2;
    if (left >= 3 && lead >= 0xE1 && lead <= 0xEC && continues(bytes[1]) && continues(bytes[2]))
        return 3;
    int32_t code;
    utf8proc_ssize_t size = utf8proc_iterate(bytes, (utf8proc_ssize_t)left, &code);
    return size > 0 ? (size_t)size : 0;
}

size_t tm_utf8_valid_size(tm_text text) {
    if (tm_utf8_is_ascii(text))
        return text.size;
    size_t valid = 0;
    for (size_t step = 1; step && valid < text.size; valid += step)
        step = character_size((const uint8_t *)text.data + valid, text.size - valid);
    return valid;
}

size_t tm_utf8_characters(tm_text text) {
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += !continues((uint8_t)text.data[i]);
    return count;
}

/* The size of the white space character at `at`, or 0. */
static inline size_t space_size(tm_text text, size_t at) {
    const uint8_t *bytes = (const uint8_t *)text.data + at;
    if (*bytes < 0x80)
        return (*bytes >= 0x1C && *bytes <= ' ') || (*bytes >= '\t' && *bytes <= '\r');
    if (continues(*bytes))
        return 0;
    int32_t code;
    size_t size = (size_t)utf8proc_iterate(bytes, (utf8proc_ssize_t)(text.size - at), &code);
    utf8proc_category_t category = utf8proc_category(code);
    bool separator = category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP;
    return separator || code == 0x85 ? size : 0;
}

tm_text tm_utf8_trim(tm_text text) {
    for (size_t size; text.size && (size = space_size(text, 0)); text.size -= size)
        text.data += size;
    while (text.size) {
        size_t last = text.size - 1;
        while (continues((uint8_t)text.data[last]))
            last--;
        if (!space_size(text, last))
            break;
        text.size = last;
    }
    return text;
}

size_t tm_utf8_space_runs(tm_text text) {
    size_t runs = 0;
    bool within = false;
    for (size_t at = 0; at < text.size;) {
        size_t size = space_size(text, at);
        runs += size && !within;
        within = size;
        at += size ? size : 1;
    }
    return runs;
}
