#include "data/parallel_read.h"

#include "base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    MOST_THREADS = 16,
    BLOCKS_READ_ALONE = 2, /* so that a small file starts no thread */
};

struct reading {
    const struct parallel_read *work;
    pthread_mutex_t taking, using;
    pthread_cond_t turn_passed;
    size_t taken, used; /* blocks */
    atomic_bool over;
    GError *error;
};

/* Gives the block's number. At the end, and on an error, there is no block. */
static size_t take_block(struct reading *state, struct block **block, GError **error) {
    pthread_mutex_lock(&state->taking);
    *block = state->over ? NULL : reader_take(state->work->reader, SIZE_MAX, error);
    if (!*block || !(*block)->count) {
        g_clear_pointer(block, g_free);
        state->over = true;
    }
    size_t number = state->taken++;
    pthread_mutex_unlock(&state->taking);
    return number;
}

static void use_in_turn(struct reading *state, size_t number, struct parsed_block *parsed,
                        GError **error) {
    pthread_mutex_lock(&state->using);
    while (state->used != number)
        pthread_cond_wait(&state->turn_passed, &state->using);
    if (!state->error && !*error && parsed->block)
        state->work->use(state->work->context, parsed, error);
    if (!state->error && *error) {
        state->error = g_steal_pointer(error);
        state->over = true;
    }
    state->used++;
    pthread_cond_broadcast(&state->turn_passed);
    pthread_mutex_unlock(&state->using);
}

static bool read_block(struct reading *state) {
    g_autoptr(GError) error = NULL;
    struct parsed_block parsed = {.rows = rows_new()};
    size_t number = take_block(state, &parsed.block, &error);
    if (parsed.block)
        state->work->parse(state->work->context, &parsed, &error);
    use_in_turn(state, number, &parsed, &error);
    g_array_unref(parsed.rows);
    g_free(parsed.block);
    g_free(parsed.notes);
    return !state->over;
}

static void read_blocks(void *state, size_t thread) {
    (void)thread;
    while (read_block(state)) {
    }
}

bool parallel_read(const struct parallel_read *work, GError **error) {
    struct reading state = {work, PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER,
                            PTHREAD_COND_INITIALIZER};
    for (size_t i = 0; i < BLOCKS_READ_ALONE && !state.over; i++)
        read_block(&state);
    if (!state.over)
        parallel_for(work->jobs ? MIN(work->jobs, MOST_THREADS) : MOST_THREADS, read_blocks,
                     &state);
    if (state.error)
        g_propagate_error(error, state.error);
    return !state.error;
}
