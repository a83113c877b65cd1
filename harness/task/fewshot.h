/* The worked examples that go before a prompt: the task's `fewshot`. */
#pragma once

#include "data/items.h"
#include "task/task.h"

/*
 * New: each value of the `same` field ("" without one) to a list of `count` turns (task/turn.h).
 * They are the first in their file that are not among the scored items, so that every item,
 * shard and model sees the same ones. `data` is the --data override, or NULL.
 */
json_t *fewshot_load(const task *self, const items *scored, size_t count, const char *data,
                     GError **error);

/* The examples, of those, for an item; NULL when there are none. */
const json_t *fewshot_for(const json_t *examples, const task *self, const json_t *record);
