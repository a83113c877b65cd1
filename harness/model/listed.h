/*
 * Solvers for items that list their own requests, as another tool built them. An item's `requests`
 * are its one sample. They are a map that has either a `text` to weigh whole, or any of these:
 *
 *     context, choices   continuations to weigh, as logprobs/likelihoods.h has them
 *     prompts            a list of {prompt, stop, max_tokens, temperature, top_p, seed, extra,
 * repeat}
 *
 * Each choice and then each prompt has a line of the log. A `prompt` is a text, or for a chat a
 * list of {role, content}. `extra` has further fields for the body, and `repeat` counts from 0.
 * What the task's `generation` gives replaces a prompt's own settings.
 */
#pragma once

#include "model/solver.h"

/* The one for a task that has listed requests. */
const struct solver *listed_solver(const task *source);

/* New: the sampling settings that replace the requests' own. */
json_t *listed_describe_sampling(const model *self);

/* New: a model's `generators`. */
GHashTable *listed_generators_new(void);
