/*
 * The front of a random order of items, as far as all of them have ended. Only that may be scored
 * before the end of a run: the replies that come first are the short ones, which are no fair
 * sample. The model asks on one thread, and is kept within reach of the scoring on another.
 */
#pragma once

#include "model/model.h"

/* New: the positions (size_t) in a random order. It follows from the items' ids alone, so it is the
 * same for every model and for a file in any order. */
GArray *shuffled_positions(const items *set, const GArray *positions);

/* It borrows all of this. */
struct prefix_job {
    const GArray *order; /* size_t: positions */
    output_index *index;
    size_t samples;     /* of each item */
    size_t concurrency; /* the most requests under way */
    bool takes_turns;   /* asking and scoring must not overlap, since a judge shares the server */
};

typedef struct prefix prefix;

prefix *prefix_new(const struct prefix_job *job);
void prefix_free(prefix *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(prefix, prefix_free)

/* ---- For the thread that asks --------------------------------------------------------------- */

const struct model_order *prefix_model_order(const prefix *self);

/* The model will store no more. */
void prefix_end_asking(prefix *self);

/* ---- For the thread that scores ------------------------------------------------------------- */

/* Its length by now, which leaves out stored replies that are not yet within reach. */
size_t prefix_length(prefix *self);

/* Says that so many items are scored, which lets the model go further. */
void prefix_advance(prefix *self, size_t scored);

/* The same, and then waits for a greater length and returns it; or `scored`, if none will come. */
size_t prefix_await(prefix *self, size_t scored);

/* Nothing more will be scored. The model asks for all the other items, or begins none. */
void prefix_close(prefix *self, bool asks_rest);
