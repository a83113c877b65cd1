/* What a server has shown of how it takes `n`, which asks for several samples in one request. */
#pragma once

#include "model/client/client.h"

enum { MOST_CHOICES = 128 }; /* OpenAI's limit */

struct several {
    size_t most;  /* samples in a request; it only falls */
    bool streams; /* llama-server counts every sample's tokens only in a stream */
};

/* A batch has a line, and so a request, for each sample. */
struct several several_for(const endpoint *target, bool batch);

/* How many samples of so many tokens one request may ask for. */
size_t several_at_once(const struct several *self, const endpoint *target, size_t tokens);

/* Whether a refusal is about `n`. */
bool several_refused(const struct fault *fault);

/* How many samples a reply to a request for `asked` holds, which the server is then held to.
 * 0 when a stream has run them together. */
size_t several_count(struct several *self, const json_t *reply, size_t asked);

/* New: the reply with its samples in the order of their `index`, which their seeds follow. */
json_t *several_in_order(const json_t *reply);

/* New: the reply as if it held only that sample, and no usage. */
json_t *several_pick(const json_t *reply, size_t sample);

/* Some servers give every sample of a request the same seed. This makes a short trial of its own,
 * since asking again for an item's samples because they agree would bias them. `body` is a
 * request for two samples of several_trial_prompt. */
void several_try_seed(struct several *self, client *http, json_t *body);
struct prompt several_trial_prompt(arena *memory);
