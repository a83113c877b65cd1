#include "text/workspace.h"

#include <stdlib.h>

void tm_workspace_release(tm_workspace *workspace) {
    tm_arena_release(&workspace->row);
    tm_arena_release(&workspace->work);
    tm_arena_release(&workspace->lasting);
    free(workspace->stems);
}

void *tm_lines_zeroed(tm_arena *arena, size_t size) {
    enum { CACHE_LINE = 64 };
    uint8_t *memory = TM_NEW(arena, uint8_t, size + CACHE_LINE);
    return memory ? memset(memory + -(uintptr_t)memory % CACHE_LINE, 0, size) : NULL;
}
