#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifdef __SANITIZE_ADDRESS__
enum { FIRST_BLOCK = 0, LARGEST_GROWTH = 0 }; /* a block each, so that overruns are seen */
#else
enum { FIRST_BLOCK = 4000, LARGEST_GROWTH = 4 << 20 };
#endif

struct tm_block {
    struct tm_block *older;
    size_t size;
    alignas(max_align_t) char data[];
};

static bool add_block(tm_arena *arena, size_t needed) {
    size_t size = arena->blocks ? 2 * arena->blocks->size : FIRST_BLOCK;
    if (size > LARGEST_GROWTH)
        size = LARGEST_GROWTH;
    if (size < needed)
        size = needed;
    struct tm_block *block = malloc(sizeof *block + size);
    if (!block)
        return false;
    block->older = arena->blocks;
    block->size = size;
    arena->blocks = block;
    arena->used = 0;
    return true;
}

void *tm_arena_alloc(tm_arena *arena, size_t count, size_t size) {
    size_t bytes;
    if (!__builtin_mul_overflow(count, size, &bytes) && bytes < SIZE_MAX / 4) {
        arena->used = (arena->used + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
        bool fits = arena->blocks && arena->used + bytes <= arena->blocks->size;
        if (fits || add_block(arena, bytes)) {
            arena->used += bytes;
            return arena->blocks->data + arena->used - bytes;
        }
    }
    arena->failed = true;
    return NULL;
}

void *tm_arena_zeroed(tm_arena *arena, size_t count, size_t size) {
    void *memory = tm_arena_alloc(arena, count, size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

char *tm_arena_copy(tm_arena *arena, const char *data, size_t size) {
    char *copy = tm_arena_alloc(arena, size + 1, 1);
    if (!copy)
        return NULL;
    if (size)
        memcpy(copy, data, size);
    copy[size] = '\0';
    return copy;
}

static void free_blocks(struct tm_block *block) {
    while (block) {
        struct tm_block *older = block->older;
        free(block);
        block = older;
    }
}

/* Blocks grow, so the newest soon holds a whole round of allocations. */
void tm_arena_empty(tm_arena *arena) {
    if (arena->blocks) {
        free_blocks(arena->blocks->older);
        arena->blocks->older = NULL;
    }
    arena->used = 0;
    arena->failed = false;
}

void tm_arena_release(tm_arena *arena) {
    free_blocks(arena->blocks);
    *arena = (tm_arena){0};
}

void *tm_array_extend(tm_array *array, size_t count, size_t size) {
    size_t needed = array->count + count;
    if (needed > array->capacity || !array->data) {
        size_t capacity = needed > 2 * array->capacity ? needed + 1 : 2 * array->capacity + 1;
        size_t bytes;
        void *data =
            __builtin_mul_overflow(capacity, size, &bytes) ? NULL : realloc(array->data, bytes);
        if (!data)
            return NULL;
        array->data = data;
        array->capacity = capacity;
    }
    array->count = needed;
    return (char *)array->data + (needed - count) * size;
}
