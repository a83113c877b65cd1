/* Asking for generated text, whether an answer or a judge's verdict. */
#pragma once

#include "model/client/client.h"
#include "model/generation/quirks.h"
#include "model/generation/sampling.h"

struct generator {
    const endpoint *target;
    const struct sampling *sampling;
    bool batch; /* the requests go to a file */
    quirks known;
    bool counts_tokens; /* the server has reported a believable size for a long prompt */
    /* Optional: completes the fields of each answer before they are stored. */
    void (*finish)(void *context, json_t *fields);
    void *context;
};

struct generator generator_for(const endpoint *target, const struct sampling *sampling, bool batch);

/* New: the request that would be sent first for a prompt, which is as prompts_get gives it. */
json_t *generator_request(const struct generator *self, const json_t *prompt, size_t sample,
                          GError **error);

/* New: the names of the settings that those requests do not carry in full. */
json_t *generator_left_out(const struct generator *self);

/* New: the exchange that gets one sample. It borrows the generator. */
struct exchange *generator_ask(struct generator *self, const json_t *prompt, struct output_key key,
                               GError **error);
