/*
 * Work in pieces, done on several threads and committed in order. Each piece in flight has a slot,
 * a number below tm_pipeline_slots(), by which the callbacks find its data.
 */
#pragma once

#include "textmetrics.h"

typedef struct {
    void *context;
    unsigned jobs; /* at least 1 */
    /* In turn: puts the next piece in a slot, or returns false at the end. */
    bool (*take)(void *context, size_t slot);
    /* On any thread. `worker` is below `jobs`, and is 0 on the calling thread. */
    bool (*work)(void *context, size_t slot, unsigned worker);
    /* The rest are optional. In turn and in order, until a piece has failed. */
    bool (*commit)(void *context, size_t slot);
    /* On any thread, once for every piece. `at_fault` marks the earliest that failed. */
    void (*release)(void *context, size_t slot, bool at_fault);
    /* While this holds at the start, pieces are done one at a time. */
    bool (*must_wait)(void *context);
} tm_pipeline;

/* The threads that a `jobs` setting stands for. */
unsigned tm_usable_jobs(unsigned jobs);

#define TM_STOPPED "the caller stopped the scoring"

/* For `work`: asks the settings' `progress`, if this is the thread for that. */
static inline bool tm_may_go_on(const tm_settings *settings, unsigned worker, size_t items) {
    return worker > 0 || !settings->progress || settings->progress(settings->watcher, items);
}

size_t tm_pipeline_slots(unsigned jobs);

/* False when a piece failed. One piece starts no thread, and a thread that cannot be started is
 * done without. */
bool tm_pipeline_run(const tm_pipeline *pipeline);
