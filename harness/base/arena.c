#include "base/arena.h"

/* Slabs double from the smallest to the usual size, so that an arena for one record is cheap. */
enum { SMALLEST_SLAB = 2 << 10, USUAL_SLAB = 256 << 10 };

struct slab {
    struct slab *older;
    size_t size;
    char bytes[];
};

static void free_slabs(struct slab *slab) {
    for (struct slab *older; slab; slab = older) {
        older = slab->older;
        g_free(slab);
    }
}

void arena_release(arena *self) {
    free_slabs(self->used);
    free_slabs(self->idle);
    *self = (arena){0};
}

/* Slabs that the last use did not need are freed, so one large record is not paid for for ever. */
void arena_empty(arena *self) {
    free_slabs(g_steal_pointer(&self->idle));
    while (self->used) {
        struct slab *slab = self->used;
        self->used = slab->older;
        slab->older = self->idle;
        self->idle = slab;
    }
    self->next = self->end = NULL;
}

void *arena_alloc_slab(arena *self, size_t size) {
    struct slab **link = &self->idle;
    while (*link && (*link)->size < size)
        link = &(*link)->older;
    struct slab *slab = *link;
    if (slab) {
        *link = slab->older;
    } else {
        size_t usual = self->used ? MIN(2 * self->used->size, USUAL_SLAB) : SMALLEST_SLAB;
        slab = g_malloc(sizeof *slab + MAX(size, usual));
        slab->size = MAX(size, usual);
    }
    slab->older = self->used;
    self->used = slab;
    self->next = slab->bytes + size;
    self->end = slab->bytes + slab->size;
    return slab->bytes;
}

char *arena_printf(arena *self, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return arena_copy(self, text, strlen(text));
}
