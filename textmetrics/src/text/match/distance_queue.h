/*
 * Edit distances that can wait. One short pair cannot keep a processor busy, as each column needs
 * the one before, so short pairs are held back and computed side by side.
 */
#pragma once

#include "text/workspace.h"

typedef struct {
    tm_workspace *workspace;
    tm_edits edits;    /* TM_LEVENSHTEIN or TM_OSA */
    tm_bundle *bundle; /* NULL to hold nothing back */
    size_t count;
    struct {
        size_t rows, columns;
        size_t *distance;
    } held[TM_BUNDLE_PAIRS];
} tm_distance_queue;

/* A queue for about `pairs` pairs. Its memory comes from `arena`, and it can do without. */
void tm_distance_queue_init(tm_distance_queue *queue, tm_workspace *workspace, tm_edits edits,
                            tm_arena *arena, size_t pairs);

/* As tm_edit_distance, but *distance may not be set until the queue is flushed. */
bool tm_distance_queue_add(tm_distance_queue *queue, tm_sequence a, tm_sequence b, size_t alphabet,
                           size_t *distance);
void tm_distance_queue_flush(tm_distance_queue *queue);
