/* The inside of a model, and the kinds of task that it can be given. */
#pragma once

#include "model/generation/generator.h"
#include "model/logprobs/probe.h"
#include "model/pass/pass.h"

struct model {
    const struct kind *kind;
    endpoint *target;
    struct sampling sampling;
    struct generator generator;
    struct probe probe;
    const struct model_job *job; /* during model_generate */
};

struct kind {
    int output;     /* the field that it stores */
    bool generates; /* else it weighs given text, and sampling does not apply */
    const char *method;
    /* New: what the functions below need of an item. */
    json_t *(*input)(const struct model_job *job, size_t item, GError **error);
    bool (*plan)(model *self, pass *work, struct output_key key, json_t *input, GError **error);
    /* New: a list of the requests for one sample, as far as they are known before any is sent. */
    json_t *(*requests)(const model *self, const json_t *input, size_t sample, GError **error);
};

/* Picks the kind, and may change the dialect to the one that it needs. */
const struct kind *kind_of(const task *self, const struct dialect **dialect, GError **error);
