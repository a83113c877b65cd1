/* tm_evaluator_run, on chunks of one item that finish out of order. */
#include "support/test.h"
#include "textmetrics.h"

#include <pthread.h>
#include <stdatomic.h>

enum { CHUNKS = 300, JOBS = 4, NONE = -1 };

struct chunk {
    int number;
    double score;
};

struct stream {
    int chunks, bad_load, bad_value, bad_commit;
    int taken, committed, at_fault;
    atomic_int alive, most_alive, misscored, on_other_threads;
    pthread_t caller;
};

static void take(void *context, void **chunk) {
    struct stream *stream = context;
    *chunk = NULL;
    if (stream->taken == stream->chunks)
        return;
    int number = stream->taken++;
    *chunk = g_memdup2(&(struct chunk){number, number == stream->bad_value ? 2 : number % 2},
                       sizeof(struct chunk));
    if (++stream->alive > stream->most_alive)
        stream->most_alive++;
}

static bool load(void *context, void *opaque, tm_batch *batch) {
    struct stream *stream = context;
    struct chunk *chunk = opaque;
    stream->on_other_threads += !pthread_equal(pthread_self(), stream->caller);
    if (chunk->number % 50 == 0)
        g_usleep(5000);
    *batch = (tm_batch){.items = 1, .columns[TM_VERDICT].numbers = &chunk->score};
    return chunk->number != stream->bad_load;
}

static bool scored(void *context, void *chunk, const tm_table *scores) {
    ((struct stream *)context)->misscored +=
        scores->columns[0].numbers[0] != ((struct chunk *)chunk)->score;
    return true;
}

static bool commit(void *context, void *chunk) {
    struct stream *stream = context;
    return ((struct chunk *)chunk)->number == stream->committed &&
           stream->committed++ != stream->bad_commit;
}

static void release(void *context, void *chunk, const tm_error *error) {
    struct stream *stream = context;
    if (error)
        stream->at_fault = ((struct chunk *)chunk)->number;
    stream->alive--;
    g_free(chunk);
}

/* The value, or -1 after a failure. */
static double run(struct stream *stream, tm_error *error) {
    tm_settings settings = {.roles = TM_ROLE(TM_VERDICT), .jobs = JOBS};
    tm_evaluator *evaluator = tm_evaluator_new((const char *[]){"pass@1"}, 1, &settings, NULL);
    stream->caller = pthread_self();
    stream->at_fault = NONE;
    bool ok = tm_evaluator_run(evaluator, &(tm_source){stream, take, load, scored, commit, release},
                               error);
    double value = ok ? tm_evaluator_finish(evaluator, NULL)->scores[0].value : -1;
    tm_evaluator_free(evaluator);
    ck_assert(stream->alive == 0 && stream->misscored == 0);
    return value;
}

START_TEST(chunks_commit_in_order_and_few_are_alive) {
    struct stream stream = {CHUNKS, NONE, NONE, NONE};
    ck_assert_double_eq(run(&stream, NULL), 0.5);
    ck_assert(stream.committed == CHUNKS && stream.at_fault == NONE);
    ck_assert(stream.most_alive <= 3 * JOBS && stream.on_other_threads > 0);
}
END_TEST

START_TEST(one_chunk_needs_no_thread) {
    struct stream stream = {1, NONE, NONE, NONE};
    ck_assert_double_eq(run(&stream, NULL), 0);
    ck_assert_int_eq(stream.on_other_threads, 0);
}
END_TEST

static struct stream streams[] = {
    {CHUNKS, 100, 101, NONE}, {CHUNKS, 101, 100, NONE}, {CHUNKS, 101, NONE, 100}};

/* Chunk 100 is slow, so the fault after it is met first. */
START_TEST(the_earliest_failure_is_reported) {
    tm_error error;
    ck_assert_double_eq(run(&streams[_i], &error), -1);
    ck_assert_int_eq(error.status, _i == 1 ? TM_ERROR_INPUT : TM_ERROR_SOURCE);
    ck_assert_int_eq(streams[_i].at_fault, 100);
    ck_assert_int_eq(streams[_i].committed, _i == 2 ? 101 : 100);
    ck_assert_int_le(streams[_i].taken, 101 + 3 * JOBS);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_earliest_failure_is_reported, 0, G_N_ELEMENTS(streams));
    tcase_add_test(tests, chunks_commit_in_order_and_few_are_alive);
    tcase_add_test(tests, one_chunk_needs_no_thread);
}
