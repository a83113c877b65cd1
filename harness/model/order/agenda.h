/*
 * Which sample to ask for next, so that a server computes each shared prefix as seldom as it can.
 * Items that share one (order/prefixes.h) go together, and then it depends on the server's cache:
 *
 * - Most have one for all requests, which fills as a request is read. A prefix's first request goes
 *   alone, while the last of the family before it keep the server busy.
 * - llama-server has one in each slot, and a further slot computes the prefix again. A family gets
 *   only as many slots as its size pays for, and the others work on other families.
 */
#pragma once

#include "model/model.h"
#include "model/order/prefixes.h"

typedef struct agenda agenda;

/* It borrows all of this. */
struct agenda_job {
    const prefixes *shared;
    const GArray *chosen;
    size_t items, samples;
    bool generates, samples_go_together;
    output_index *index;
    const struct model_order *order; /* to be kept; may be NULL */
    size_t concurrency;
    bool is_local;      /* so a small family is not worth warming */
    bool pays_to_write; /* so any family is */
};

agenda *agenda_new(const struct agenda_job *job);
void agenda_free(agenda *self);

/* Whether any requests share a prefix. */
bool agenda_has_families(const agenda *self);

/* Before anything is asked: the server is a llama-server with so many slots. */
void agenda_use_slots(agenda *self, size_t slots);

/* The next samples to ask for: up to `most` of one item, from the key's on. Returns how many. That
 * is 0 while they must wait for something under way or for the order's reach, and at the end. */
size_t agenda_next(agenda *self, size_t most, struct output_key *key);
bool agenda_is_done(const agenda *self);

/* An item has so many more exchanges under way, or fewer. */
void agenda_count(agenda *self, size_t position, int change);

/* A reply has come with so many bytes of text, thinking included. */
void agenda_note_reply(agenda *self, size_t bytes);
