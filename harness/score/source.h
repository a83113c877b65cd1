/* Where samples come from: a join of files, or a run's log. */
#pragma once

#include "store/sample.h"

/* Whole items, in item order. All that it points to is in its arena. */
struct chunk {
    arena memory;
    void *piece;  /* the source's own; NULL at the end */
    size_t bytes; /* of input; scoring holds only so much at once */
    struct sample *samples;
    size_t count;
};

/* About what a source should put in a chunk: small enough to stay in the cache, or, where scorers
 * wait for sandboxes or a judge, large enough to keep those busy past a slow sample. */
enum { CHUNK_BYTES = 128 << 10, CHUNK_SAMPLES = 1024 };
enum { SLOW_CHUNK_BYTES = 8 << 20, SLOW_CHUNK_SAMPLES = 2048 };

/* The first member of a struct that holds its state. */
struct source {
    field_set fields; /* those that its samples hold */

    /* In turn: sets `piece` and `bytes`. Cheap. The bounds depend on the input alone. */
    bool (*take)(struct source *self, struct chunk *chunk, GError **error);

    /* On any thread: sets `samples`, zeroed but for their item, number and transcript. Every item
     * has at least one, if only a missing one. It may wait for replies. */
    bool (*load)(struct source *self, struct chunk *chunk, GError **error);

    /* Optional, in item order: stores the outputs, and sets each transcript's `stored`. */
    bool (*commit)(struct source *self, struct chunk *chunk, GError **error);

    /* Optional, on any thread, once for every chunk taken: frees what is not in its arena. */
    void (*release)(struct source *self, struct chunk *chunk);

    /* How much has been taken, from 0 to 1; negative when that is unknown. Any thread. */
    double (*fraction)(struct source *self);

    /* Optional, after the last chunk: the checks that need the whole pass. */
    bool (*end)(struct source *self, GError **error);
};
