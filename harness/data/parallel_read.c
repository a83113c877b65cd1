#include "data/parallel_read.h"

#include "base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    MOST_THREADS = 16,
    CUT_RECORDS = 4096,
    CUT_BYTES = 256 << 10,
    CUTS_READ_ALONE = 2, /* so that a small file starts no thread */
};

struct reading {
    const struct parallel_read *work;
    size_t left; /* records that may yet be cut */
    bool beside; /* as for row_file_cut */
    pthread_mutex_t cutting, using;
    pthread_cond_t turn_passed;
    size_t cuts_made, cuts_used;
    atomic_bool over;
    GError *error;
};

/* Cuts some records, reads them, and waits for its turn to use them. False once all is over. */
static bool read_cut(struct reading *state, arena *memory) {
    const struct parallel_read *work = state->work;
    g_autoptr(GError) error = NULL;
    struct cut cut = {0};
    arena_empty(memory);
    pthread_mutex_lock(&state->cutting);
    if (!state->over && !row_file_cut(work->file, memory, MIN(state->left, CUT_RECORDS), CUT_BYTES,
                                      state->beside, &cut, &error))
        cut.count = 0;
    state->left -= cut.count;
    if (!cut.count || !state->left)
        state->over = true;
    size_t turn = state->cuts_made++;
    pthread_mutex_unlock(&state->cutting);

    size_t size = work->note_size, sound = 0;
    char *notes = arena_new0(memory, char, (cut.count * size));
    while (sound < cut.count &&
           work->read(work->context, &cut.records[sound], memory, notes + sound * size, &error))
        sound++;

    pthread_mutex_lock(&state->using);
    while (state->cuts_used != turn)
        pthread_cond_wait(&state->turn_passed, &state->using);
    for (size_t i = 0; i < sound && !state->error; i++)
        work->use(work->context, &cut.records[i], notes + i * size, &state->error);
    if (!state->error)
        state->error = g_steal_pointer(&error);
    if (state->error)
        state->over = true;
    state->cuts_used++;
    pthread_cond_broadcast(&state->turn_passed);
    pthread_mutex_unlock(&state->using);
    return !state->over;
}

static void read_cuts(void *state, size_t thread) {
    (void)thread;
    g_auto(arena) memory = {0};
    while (read_cut(state, &memory)) {
    }
}

static void read_to_end(struct reading *state) {
    g_auto(arena) memory = {0};
    size_t jobs = state->work->jobs;
    state->over = false;
    for (size_t i = 0; i < CUTS_READ_ALONE && !state->over; i++)
        read_cut(state, &memory);
    if (!state->over)
        parallel_for(jobs ? MIN(jobs, MOST_THREADS) : MOST_THREADS, read_cuts, state);
}

bool parallel_read(const struct parallel_read *work, GError **error) {
    struct reading state = {work,
                            work->most ? work->most : SIZE_MAX,
                            false,
                            PTHREAD_MUTEX_INITIALIZER,
                            PTHREAD_MUTEX_INITIALIZER,
                            PTHREAD_COND_INITIALIZER};
    if (!row_file_rewind(work->file, error))
        return false;
    read_to_end(&state);
    if (work->blank_end && state.left && !state.error) {
        state.left = SIZE_MAX;
        state.beside = true;
        read_to_end(&state);
        *work->blank_end = SIZE_MAX - state.left;
    }
    if (state.error)
        g_propagate_error(error, state.error);
    return !state.error;
}
