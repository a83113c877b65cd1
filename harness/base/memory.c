#include "base/memory.h"

#include "base/file.h"

#include <jansson.h>
#include <malloc.h>
#include <pthread.h>
#include <unistd.h>

static G_NORETURN void give_up(const char *cause) {
    static const char advice[] = "; stored results are intact, and a live run resumes\n";
    file_write_all(STDERR_FILENO, "assay: ", strlen("assay: "));
    file_write_all(STDERR_FILENO, cause, strlen(cause));
    file_write_all(STDERR_FILENO, advice, strlen(advice));
    _exit(STATUS_FAILURE);
}

void out_of_memory(void) {
    give_up("out of memory");
}

/* A chunk of rows frees thousands of JSON values at once and then makes as many again, far more
 * than the C library keeps at hand. So each thread keeps small blocks, by size in steps of 8. */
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

/* GLib's fatal errors are a lack of memory or of threads. */
static void on_fatal_error(const char *domain, GLogLevelFlags level, const char *message,
                           void *context) {
    (void)domain, (void)level, (void)context;
    if (strstr(message, "allocate"))
        out_of_memory();
    give_up(message);
}

void memory_install(void) {
    bool can_keep_spares = pthread_key_create(&at_thread_exit, free_spares) == 0;
    json_set_alloc_funcs(allocate, can_keep_spares ? release : free);
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL | G_LOG_FLAG_RECURSION,
                      on_fatal_error, NULL);
}
