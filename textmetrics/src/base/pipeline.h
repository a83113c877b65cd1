/*
 * Work in pieces, done on several threads and committed in order. Each piece in flight has a slot,
 * a number below tm_pipeline_slots(), by which the callbacks find its data.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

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

size_t tm_pipeline_slots(unsigned jobs);

/* False when a piece failed. One piece starts no thread, and a thread that cannot be started is
 * done without. */
bool tm_pipeline_run(const tm_pipeline *pipeline);
