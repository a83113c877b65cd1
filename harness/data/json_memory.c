#include "data/json_memory.h"

#include "base/memory.h"

#include <jansson.h>
#include <malloc.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

/* Blocks are sorted by size in steps of 8 bytes. */
enum { STEP = 8, SIZES = 16, MOST_KEPT = 1 << 15 };

struct spare {
    struct spare *next;
};

static _Thread_local struct spares {
    struct spare *of_size[SIZES];
    size_t count;
    bool registered;
} spares;

static pthread_key_t at_thread_exit;

static void free_spares(void *unused) {
    (void)unused;
    for (size_t size = 0; size < SIZES; size++)
        for (struct spare *block = spares.of_size[size], *next = NULL; block; block = next) {
            next = block->next;
            free(block);
        }
    spares = (struct spares){0};
}

/* malloc's usable sizes are 24, 40, 56 and so on. Asking for those finds the blocks again. */
static size_t steps_for(size_t size) {
    return size <= 3 * (size_t)STEP ? 3 : ((size + STEP - 1) / STEP) | 1;
}

static void *allocate(size_t size) {
    size_t steps = steps_for(size);
    struct spare *block = steps < SIZES ? spares.of_size[steps] : NULL;
    if (!block) {
        void *fresh = malloc(size);
        if (!fresh)
            out_of_memory();
        return fresh;
    }
    spares.of_size[steps] = block->next;
    spares.count--;
    return block;
}

static void release(void *memory) {
    size_t steps = malloc_usable_size(memory) / STEP;
    if (steps >= SIZES || steps != steps_for(steps * STEP) || spares.count == MOST_KEPT) {
        free(memory);
        return;
    }
    if (!spares.registered)
        spares.registered = pthread_setspecific(at_thread_exit, &spares) == 0;
    struct spare *block = memory;
    block->next = spares.of_size[steps];
    spares.of_size[steps] = block;
    spares.count++;
}

void json_memory_install(void) {
    if (pthread_key_create(&at_thread_exit, free_spares) == 0)
        json_set_alloc_funcs(allocate, release);
}
