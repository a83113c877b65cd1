/* Memory that is given up all at once, and arrays that grow. Zeroed structs are ready for use. */
#pragma once

#include "textmetrics.h"

typedef struct {
    struct tm_block *blocks;
    size_t used; /* of the newest block */
    bool failed; /* some allocation has failed, so a run of them needs only one check */
} tm_arena;

/* Aligned for any type. NULL only when out of memory. */
void *tm_arena_alloc(tm_arena *arena, size_t count, size_t size);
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
