/* Memory that is given out piece by piece and taken back all at once. One thread at a time. */
#pragma once

#include <glib.h>
#include <string.h>

typedef struct arena {
    char *next, *end;         /* the free part of the newest slab */
    struct slab *used, *idle; /* newest first; `idle` waits to be used again */
} arena;

/* A zeroed struct is an empty arena. */
void arena_release(arena *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(arena, arena_release)

/* Takes back every piece, and keeps the memory for the next ones. */
void arena_empty(arena *self);

void *arena_alloc_slab(arena *self, size_t size); /* for arena_alloc */

/* Not zeroed, and never NULL. */
static inline void *arena_alloc(arena *self, size_t size) {
    size = (size + 7) & ~(size_t)7;
    if (G_UNLIKELY(size >= (size_t)(self->end - self->next)))
        return arena_alloc_slab(self, size);
    self->next += size;
    return self->next - size;
}

#define arena_new(self, type, count) ((type *)arena_alloc(self, (count) * sizeof(type)))
#define arena_new0(self, type, count)                                                              \
    ((type *)memset(arena_new(self, type, count), 0, (count) * sizeof(type)))

/* A copy that ends with a NUL. */
static inline char *arena_copy(arena *self, const char *data, size_t size) {
    char *copy = (char *)arena_alloc(self, size + 1);
    if (size)
        memcpy(copy, data, size);
    copy[size] = '\0';
    return copy;
}

char *arena_printf(arena *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
