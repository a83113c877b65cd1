/* Memory that is given up all at once, and arrays that grow. Zeroed structs are ready for use. */
#pragma once

#include "textmetrics.h"

#include <stdalign.h>

typedef struct {
    struct tm_block *blocks;
    char *next; /* within the newest block */
    size_t room;
    bool failed; /* some allocation has failed, so a run of them needs only one check */
} tm_arena;

/* Allocates from a new block; for tm_arena_alloc. */
void *tm_arena_grow(tm_arena *arena, size_t count, size_t size);

static inline void *tm_arena_cut(tm_arena *arena, size_t bytes) {
    void *memory = arena->next;
    bytes = (bytes + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    arena->next += bytes;
    arena->room -= bytes;
    return memory;
}

/* Aligned for any type. NULL only when out of memory. */
static inline void *tm_arena_alloc(tm_arena *arena, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes >= arena->room)
        return tm_arena_grow(arena, count, size);
    return tm_arena_cut(arena, bytes);
}

void *tm_arena_zeroed(tm_arena *arena, size_t count, size_t size);

/* A copy that ends in NUL. */
char *tm_arena_copy(tm_arena *arena, const char *data, size_t size);

/* Gives up every allocation, but keeps a block for the next ones. */
void tm_arena_empty(tm_arena *arena);
void tm_arena_release(tm_arena *arena);

/* Free `data` with free(). */
typedef struct {
    void *data;
    size_t count, capacity;
} tm_array;

/* Adds `count` elements of `size` bytes and returns the first. NULL only when out of memory. */
void *tm_array_extend(tm_array *array, size_t count, size_t size);
