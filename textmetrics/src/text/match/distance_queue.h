/*
 * Edit distances that can wait. One short pair cannot keep a processor busy, as each column needs
 * the one before, so short pairs are held back, sorted by size and computed side by side.
 */
#pragma once

#include "text/workspace.h"

enum { TM_LONGEST_HELD = TM_BUNDLE_WORDS * TM_BLOCK, TM_ASCII_ALPHABET = 128 };

typedef struct {
    const void *rows, *columns;
    size_t *distance;
    uint16_t row_count, column_count;
    uint16_t order; /* by its words, and then its columns */
    uint8_t width;
} tm_held_pair;

typedef struct {
    tm_workspace *workspace;
    tm_edits edits; /* TM_LEVENSHTEIN or TM_OSA */
    tm_arena *arena;
    tm_held_pair *held; /* NULL to hold nothing back */
    size_t count;
    size_t alphabet; /* above every symbol that is held */
} tm_distance_queue;

/* A queue for up to `pairs` pairs. Its memory comes from `arena`, and it can do without. */
void tm_distance_queue_init(tm_distance_queue *queue, tm_workspace *workspace, tm_edits edits,
                            tm_arena *arena, size_t pairs);

/* As tm_edit_distance, but *distance may not be set until the queue is flushed. */
bool tm_distance_queue_add(tm_distance_queue *queue, tm_sequence a, tm_sequence b, size_t alphabet,
                           size_t *distance);

/* The same, where queue->held is set, for two texts that last until then. Each has up to
 * TM_LONGEST_HELD symbols of `width` bytes: 1 for ASCII, or else 2. */
static inline void tm_distance_queue_hold(tm_distance_queue *queue, tm_text a, tm_text b,
                                          size_t width, size_t alphabet, size_t *distance) {
    size_t a_count = a.size / width, b_count = b.size / width;
    *distance = a_count + b_count;
    if (a_count == 0 || b_count == 0)
        return;
    bool turns = tm_blocks(b_count) * a_count < tm_blocks(a_count) * b_count;
    /* That is unpredictable, so nothing branches on it. */
    size_t counts = (a_count ^ b_count) & -(size_t)turns;
    const char *const starts[2] = {a.data, b.data};
    tm_text rows = {starts[turns], a_count ^ counts}, columns = {starts[!turns], b_count ^ counts};
    size_t order = (tm_blocks(rows.size) - 1) * TM_LONGEST_HELD + columns.size - 1;
    queue->held[queue->count++] =
        (tm_held_pair){rows.data, columns.data, distance, rows.size, columns.size, order, width};
    queue->alphabet = tm_max(queue->alphabet, alphabet);
}

bool tm_distance_queue_flush(tm_distance_queue *queue);
