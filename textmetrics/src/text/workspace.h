/* What one thread keeps from row to row, so that scoring a pair allocates nothing. */
#pragma once

#include "base/tm_arena.h"
#include "text/kernels/kernels.h"

/* A function that takes a workspace and returns bool fails only when out of memory. */
typedef struct {
    const tm_kernels *kernels;
    tm_arena row;  /* tokens and symbols; emptied for each row */
    tm_arena work; /* for one step, which empties it as it starts */
    struct tm_cached_stem *stems;
    size_t words_stemmed;
    struct tm_characters *characters;
    tm_arena lasting; /* never emptied */
} tm_workspace;

void tm_workspace_release(tm_workspace *workspace);

#define TM_NEW(arena, type, count) ((type *)tm_arena_alloc(arena, count, sizeof(type)))
#define TM_NEW_ZEROED(arena, type, count) ((type *)tm_arena_zeroed(arena, count, sizeof(type)))

/* Zeros that start a cache line, so that no vector straddles two. NULL when out of memory. */
void *tm_lines_zeroed(tm_arena *arena, size_t size);

static inline size_t tm_min(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t tm_max(size_t a, size_t b) {
    return a > b ? a : b;
}

/* The masks that `count` bits fill. */
static inline size_t tm_blocks(size_t count) {
    return (count + TM_BLOCK - 1) / TM_BLOCK;
}
