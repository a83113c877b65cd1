/* Asking for generated text, whether an answer or a judge's verdict. */
#pragma once

#include "model/client/client.h"
#include "model/generation/cache_marks.h"
#include "model/generation/cut_prompt.h"
#include "model/generation/quirks.h"
#include "model/generation/sampling.h"
#include "model/generation/several.h"

struct generator {
    const endpoint *target;
    const struct sampling *sampling;
    bool batch; /* the requests go to a file */
    quirks known;
    struct token_counts counts;
    bool converses; /* later turns will send replies back, so each keeps its `as_received` */
    struct several several;
    const cache_marks *marks; /* may be NULL */
};

struct generator generator_for(const endpoint *target, const struct sampling *sampling, bool batch);

/* New: the request that would be sent first for `count` samples, from that one on. `base` is what
 * the dialect's `encode` gave. */
json_t *generator_request(const struct generator *self, json_t *base, size_t sample, size_t count);

/* How many samples one request can ask for, as far as is known by now. */
size_t generator_at_once(const struct generator *self);

/* Before any request for several samples: finds out whether they would differ. */
void generator_try_several(struct generator *self, client *http);

/* New: the names of the settings that those requests do not carry in full. */
json_t *generator_left_out(const struct generator *self);

/* New: the exchange that gets one sample. It borrows the generator. */
struct exchange *generator_ask(struct generator *self, json_t *base, struct output_key key);

/* New: the same for `count` samples, from the key's on. Where a reply holds several, their tokens
 * cannot be told apart: the first's line has them all as `shared_usage`, and none has `usage`. */
struct exchange *generator_ask_several(struct generator *self, json_t *base, struct output_key key,
                                       size_t count);
