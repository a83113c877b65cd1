#include "base/tm_arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FIRST_BLOCK = 4096, LARGEST_GROWTH = 4 << 20 };

/* Under AddressSanitizer each allocation has a block of its own, so that overruns are seen. */
#ifdef __SANITIZE_ADDRESS__
static const bool SHARES_BLOCKS = false;
#elif defined(__clang__)
static const bool SHARES_BLOCKS = !__has_feature(address_sanitizer);
#else
static const bool SHARES_BLOCKS = true;
#endif

struct tm_block {
    struct tm_block *older;
    size_t size;
    alignas(max_align_t) char data[];
};

/* Faulting in small pages would cost more than filling them. It is only advice. */
static void prefer_huge_pages(void *memory, size_t size) {
#ifdef MADV_HUGEPAGE
    if (size <= LARGEST_GROWTH)
        return;
    size_t into_page = (uintptr_t)memory % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)memory - into_page, size + into_page, MADV_HUGEPAGE);
#else
    (void)memory, (void)size;
#endif
}

static size_t block_size(const tm_arena *arena, size_t needed) {
    size_t size = arena->blocks ? 2 * arena->blocks->size : FIRST_BLOCK;
    if (size > LARGEST_GROWTH)
        size = LARGEST_GROWTH;
    return size > needed ? size : (needed | (FIRST_BLOCK - 1)) + 1;
}

void *tm_arena_grow(tm_arena *arena, size_t count, size_t size) {
    size_t bytes;
    bool possible = !__builtin_mul_overflow(count, size, &bytes) && bytes < SIZE_MAX / 4;
    size_t capacity = possible && SHARES_BLOCKS ? block_size(arena, bytes) : bytes;
    struct tm_block *block = possible ? malloc(sizeof *block + capacity) : NULL;
    if (!block) {
        arena->failed = true;
        return NULL;
    }
    prefer_huge_pages(block, sizeof *block + capacity);
    block->older = arena->blocks;
    block->size = capacity;
    arena->blocks = block;
    if (!SHARES_BLOCKS)
        return block->data;
    arena->next = block->data;
    arena->room = capacity;
    return tm_arena_cut(arena, bytes);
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
    struct tm_block *kept = arena->blocks;
    if (!kept || !SHARES_BLOCKS) {
        tm_arena_release(arena);
        return;
    }
    free_blocks(kept->older);
    kept->older = NULL;
    *arena = (tm_arena){kept, kept->data, kept->size};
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
        prefer_huge_pages(data, bytes);
        array->data = data;
        array->capacity = capacity;
    }
    array->count = needed;
    return (char *)array->data + (needed - count) * size;
}
