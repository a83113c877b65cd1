#include "common/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void sb_buffer_release(struct sb_buffer *buffer) {
    free(buffer->data);
    *buffer = (struct sb_buffer){0};
}

char *sb_buffer_extend(struct sb_buffer *buffer, size_t size) {
    if (buffer->failed)
        return NULL;
    if (size >= buffer->capacity - buffer->size) {
        size_t capacity = 2 * buffer->size + size + 256;
        char *data = realloc(buffer->data, capacity);
        buffer->failed = !data;
        if (!data)
            return NULL;
        buffer->data = data;
        buffer->capacity = capacity;
    }
    char *room = buffer->data + buffer->size;
    buffer->size += size;
    room[size] = '\0';
    return room;
}

void sb_buffer_add(struct sb_buffer *buffer, const void *data, size_t size) {
    char *room = sb_buffer_extend(buffer, size);
    if (room && size > 0)
        memcpy(room, data, size);
}

__attribute__((format(printf, 2, 0))) static void print(struct sb_buffer *buffer,
                                                        const char *format, va_list arguments) {
    char *text = NULL;
    int size = vasprintf(&text, format, arguments);
    if (size < 0) {
        buffer->failed = true;
        return;
    }
    sb_buffer_add(buffer, text, (size_t)size);
    free(text);
}

void sb_buffer_print(struct sb_buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print(buffer, format, arguments);
    va_end(arguments);
}

struct sb_text sb_buffer_text(const struct sb_buffer *buffer) {
    return (struct sb_text){buffer->data ? buffer->data : "", buffer->size};
}

struct sb_text sb_text_of(const char *string) {
    return string ? (struct sb_text){string, strlen(string)} : (struct sb_text){"", 0};
}

bool sb_mentions_any(struct sb_text text, const char *lines) {
    while (lines && *lines && text.size > 0) {
        size_t size = strcspn(lines, "\n");
        if (size > 0 && memmem(text.data, text.size, lines, size))
            return true;
        lines += size + (lines[size] == '\n');
    }
    return false;
}

void sb_list_add(struct sb_buffer *list, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print(list, format, arguments);
    va_end(arguments);
    sb_buffer_add(list, "", 1);
}

const char *sb_list_next(struct sb_text list, const char *previous) {
    const char *next = previous ? previous + strlen(previous) + 1 : list.data;
    return next < list.data + list.size ? next : NULL;
}
