/* One piece of a row source on its way through scoring. */
#pragma once

#include "score/answer.h"

/* What becomes of a sample with no output. */
enum on_error { ON_ERROR_INCOMPLETE, ON_ERROR_WRONG, ON_ERROR_SKIP };

struct chunk {
    void *input; /* the source's */
    GError *error;
    struct row *rows;
    struct answer *answers; /* one for each row */
    size_t count;
    const struct row **scored; /* the rows of the batch */
    size_t *samples;           /* where each item starts among those, and the end */
    size_t items;
    GPtrArray *owned;
    GString *item_lines, *sample_lines;
};

/* Chooses the rows to score and points the batch at their values for `roles`. */
bool chunk_fill_batch(struct chunk *chunk, enum on_error policy, tm_roles roles, tm_batch *batch);

/* The first row of item `index` of the batch. */
static inline const struct row *chunk_item(const struct chunk *chunk, size_t index) {
    return chunk->scored[chunk->samples[index]];
}

/* New: a row's id, or else its position. */
json_t *row_id(const struct row *row);

void chunk_free(struct chunk *chunk);
