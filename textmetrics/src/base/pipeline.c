#include "base/pipeline.h"

#include "base/bounds.h"
#include "textmetrics.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

/* Enough to ride out a slow piece, and few enough to keep memory flat. */
enum { SLOTS_PER_JOB = 3 };

enum state { FREE, BUSY, DONE, FAILED };

/* Piece number i has slot i % slots. */
struct run {
    const tm_pipeline *pipeline;
    size_t slots;
    pthread_mutex_t taking; /* held around `take`, and locked before `lock` */
    pthread_mutex_t lock;   /* guards all below */
    pthread_cond_t slot_freed;
    size_t taken, claimed, committed;
    bool ended, failed, committing;
    unsigned char states[SLOTS_PER_JOB * TM_MAX_JOBS];
};

struct worker {
    struct run *run;
    unsigned number;
};

unsigned tm_usable_cores(void) {
#ifdef CPU_COUNT
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) == 0)
        return (unsigned)CPU_COUNT(&cores);
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 1 ? (unsigned)online : 1;
}

unsigned tm_usable_jobs(unsigned jobs) {
    unsigned wanted = jobs ? jobs : tm_usable_cores();
    return wanted > TM_MAX_JOBS ? TM_MAX_JOBS : wanted;
}

size_t tm_pipeline_slots(unsigned jobs) {
    return jobs == 1 ? 1 : (size_t)SLOTS_PER_JOB * jobs;
}

/* With both locks held; gives up `lock` for a while. */
static void take_piece(struct run *run) {
    size_t slot = run->taken % run->slots;
    while (run->states[slot] != FREE)
        pthread_cond_wait(&run->slot_freed, &run->lock);
    if (run->ended)
        return;
    pthread_mutex_unlock(&run->lock);
    bool taken = run->pipeline->take(run->pipeline->context, slot);
    pthread_mutex_lock(&run->lock);
    if (taken) {
        run->states[slot] = BUSY;
        run->taken++;
    } else {
        run->ended = true;
    }
}

/* Claims the next piece. With `more`, also takes the one after it, and says if there was one. */
static bool claim_piece(struct run *run, size_t *slot, bool *more) {
    pthread_mutex_lock(&run->taking);
    pthread_mutex_lock(&run->lock);
    if (run->claimed == run->taken && !run->ended)
        take_piece(run);
    bool claimed = run->claimed < run->taken;
    if (claimed)
        *slot = run->claimed++ % run->slots;
    if (claimed && more) {
        /* Waiting for a slot here could be waiting for the piece just claimed. */
        if (run->states[run->taken % run->slots] == FREE)
            take_piece(run);
        *more = !run->ended;
    }
    pthread_mutex_unlock(&run->lock);
    pthread_mutex_unlock(&run->taking);
    return claimed;
}

/* With `lock` held. Releasing may be slow, so the next commit does not wait for it. */
static void commit_piece(struct run *run, size_t slot) {
    const tm_pipeline *pipeline = run->pipeline;
    bool wanted = !run->failed;
    bool worked = run->states[slot] == DONE;
    run->states[slot] = BUSY;
    run->committing = true;
    pthread_mutex_unlock(&run->lock);
    bool at_fault =
        wanted && (!worked || (pipeline->commit && !pipeline->commit(pipeline->context, slot)));
    pthread_mutex_lock(&run->lock);
    run->committing = false;
    run->committed++;
    if (at_fault)
        run->failed = run->ended = true;
    pthread_mutex_unlock(&run->lock);
    if (pipeline->release)
        pipeline->release(pipeline->context, slot, at_fault);
    pthread_mutex_lock(&run->lock);
    run->states[slot] = FREE;
    pthread_cond_broadcast(&run->slot_freed);
}

static void finish_piece(struct run *run, size_t slot, bool worked) {
    pthread_mutex_lock(&run->lock);
    run->states[slot] = worked ? DONE : FAILED;
    run->ended |= !worked;
    while (!run->committing && run->states[run->committed % run->slots] >= DONE)
        commit_piece(run, run->committed % run->slots);
    pthread_mutex_unlock(&run->lock);
}

/* Each worker starts the next once it sees a piece for it, so threads never outnumber pieces. */
static void *work(void *argument) {
    struct worker *self = argument;
    const tm_pipeline *pipeline = self->run->pipeline;
    struct worker next = {self->run, self->number + 1};
    bool may_start = next.number < pipeline->jobs;
    bool started = false;
    pthread_t thread;
    for (;;) {
        bool waiting = may_start && self->number == 0 && pipeline->must_wait &&
                       pipeline->must_wait(pipeline->context);
        bool more = false;
        size_t slot = 0;
        if (!claim_piece(self->run, &slot, may_start && !waiting ? &more : NULL))
            break;
        if (more) {
            may_start = false;
            started = pthread_create(&thread, NULL, work, &next) == 0;
        }
        finish_piece(self->run, slot, pipeline->work(pipeline->context, slot, self->number));
    }
    if (started)
        pthread_join(thread, NULL);
    return NULL;
}

bool tm_pipeline_run(const tm_pipeline *pipeline) {
    struct run run = {.pipeline = pipeline,
                      .slots = tm_pipeline_slots(pipeline->jobs),
                      .taking = PTHREAD_MUTEX_INITIALIZER,
                      .lock = PTHREAD_MUTEX_INITIALIZER,
                      .slot_freed = PTHREAD_COND_INITIALIZER};
    work(&(struct worker){&run, 0});
    pthread_cond_destroy(&run.slot_freed);
    pthread_mutex_destroy(&run.lock);
    pthread_mutex_destroy(&run.taking);
    return !run.failed;
}
