#pragma once

#include <sandbox.h>

#define SB_COUNT(array) (sizeof(array) / sizeof(array)[0])

/* Growing bytes, followed by a NUL. Starts zeroed. After a failed allocation `failed` stays set
 * and nothing more is added, so one check at the end is enough. */
struct sb_buffer {
    char *data;
    size_t size, capacity;
    bool failed;
};

void sb_buffer_release(struct sb_buffer *buffer);
#define SB_AUTO_BUFFER __attribute__((cleanup(sb_buffer_release))) struct sb_buffer

/* Adds `size` bytes for the caller to fill; NULL on failure. */
char *sb_buffer_extend(struct sb_buffer *buffer, size_t size);
void sb_buffer_add(struct sb_buffer *buffer, const void *data, size_t size);
void sb_buffer_print(struct sb_buffer *buffer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Never has NULL data. */
struct sb_text sb_buffer_text(const struct sb_buffer *buffer);

/* NULL is the empty text. */
struct sb_text sb_text_of(const char *string);

/* Whether a text holds one of these lines, which may be NULL. */
bool sb_mentions_any(struct sb_text text, const char *lines);

/* A list is a text made of strings, each with its NUL. */
void sb_list_add(struct sb_buffer *list, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The string after `previous`, or the first if that is NULL; NULL at the end. */
const char *sb_list_next(struct sb_text list, const char *previous);
