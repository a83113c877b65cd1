/* What a model is asked about each item: the task's `system`, `prompt`, `fewshot` and `choices`. */
#pragma once

#include "data/items.h"
#include "task/task.h"

struct prompt_options {
    const char *system;  /* in place of the task's */
    double num_fewshot;  /* NaN: the task's */
    const char *permute; /* a field to shuffle across the items */
};

typedef struct prompts prompts;

/* Borrows the task and items. Loads, and if need be downloads, the few-shot examples. `data` is
 * the --data override, or NULL. */
prompts *prompts_new(const task *self, const items *set, const struct prompt_options *options,
                     const char *data, GError **error);
void prompts_free(prompts *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(prompts, prompts_free)

/*
 * New, from any thread:
 *
 *     system    text; absent when there is none
 *     messages  [{role, content}]: the examples as turns, then the question. For chat, using the
 *               task's `chat_prompt` where it has one.
 *     text      all of that as one text to continue, from `prompt`
 *     choices   the continuations to weigh, each with its leading space; absent without `choices`
 *     record    the item, after --permute
 */
json_t *prompts_get(const prompts *self, size_t item, GError **error);

/* New: a digest of the examples and the shuffle, which no single item shows. */
char *prompts_digest(const prompts *self);

/* New: the item's question alone, as a report shows it; NULL when the task's prompt gives none. */
char *prompt_preview(const task *self, const json_t *record);

/* New: all that decides the prompts, other than the items. It needs no examples loaded. */
json_t *prompts_describe(const task *self, const struct prompt_options *options);
