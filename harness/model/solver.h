/* A solver is a way of getting an item's output from a model. This is also the inside of a model.
 */
#pragma once

#include "model/generation/generator.h"
#include "model/logprobs/probe.h"
#include "model/model.h"
#include "model/order/agenda.h"
#include "model/pass/pass.h"

struct model {
    struct model_job job;
    const struct solver *solver;
    endpoint *target;
    struct sampling sampling;
    struct generator generator;
    GHashTable *generators; /* for listed requests, by their settings */
    struct probe probe;
    guint64 *requests, *questions; /* digests, by position */
    prefixes *shared;
    cache_marks *marks; /* NULL where the server needs none */

    /* While it fills a log. */
    struct model_output *output;
    pass *work;
    agenda *agenda;
    arena memory;
};

/* What is asked about one item, in an arena. */
struct inquiry {
    struct item item;
    struct prompt prompt;
    const value *sent, *choices; /* as a log's `sent` and `sent_choices` */
    const value *listed;         /* its requests, where the item lists them (model/listed.h) */
    size_t further; /* samples after the one asked for, that are to share its request */
};

struct solver {
    field_set outputs;  /* the fields that it stores */
    bool generates;     /* else it weighs given text, and sampling does not apply */
    const char *method; /* NULL where that is the window and stride */
    /* Fills in an inquiry whose item is set. */
    bool (*pose)(const model *self, struct inquiry *inquiry, arena *memory, GError **error);
    /* Gives the pass what one sample takes. */
    bool (*ask)(model *self, pass *work, struct output_key key, const struct inquiry *inquiry,
                GError **error);
    /* New: a list of the requests for one sample, as far as they are known before any is sent. It
     * is empty where an earlier sample's request would ask for this one too. */
    json_t *(*preview)(const model *self, const struct inquiry *inquiry, size_t sample,
                       GError **error);
    /* Optional: as a pass_owner's. */
    void (*finish)(void *context, json_t *fields);
};

/* Picks the solver, and the dialect that it needs, which may not be the one named. */
const struct solver *solver_for(const task *source, const char *api, const struct dialect **dialect,
                                GError **error);

/* Gives the pass one request for text, for the key's sample and so many further ones. */
bool solver_ask_prompt(model *self, pass *work, struct output_key key, const struct prompt *prompt,
                       size_t further, GError **error);

bool model_pose(const model *self, size_t position, struct inquiry *inquiry, arena *memory,
                GError **error);
