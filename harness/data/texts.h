/* Trimming and joining texts. */
#pragma once

#include "base/value.h"

/* A list that ends with NULL. */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static inline tm_text text_of(const value *text) {
    return (tm_text){text->text, text->size};
}

/* Without the white space at its end; the second, at either end. */
static inline tm_text text_chomped(tm_text text) {
    while (text.size && g_ascii_isspace(text.data[text.size - 1]))
        text.size--;
    return text;
}

static inline tm_text text_trimmed(tm_text text) {
    while (text.size && g_ascii_isspace(*text.data))
        text = (tm_text){text.data + 1, text.size - 1};
    return text_chomped(text);
}

static inline const value *text_joined(const tm_text *parts, size_t count, arena *memory) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += parts[i].size;
    char *whole = arena_alloc(memory, size + 1), *end = whole;
    for (size_t i = 0; i < count; i++)
        end = mempcpy(end, parts[i].data, parts[i].size);
    *end = '\0';
    return value_new(memory, (value){VALUE_TEXT, (guint32)size, .text = whole});
}
