/* The worked examples that go before a prompt: the task's `fewshot`. */
#pragma once

#include "task/task.h"

/*
 * New: each value of the `same` field ("" without one) to a list of `count` examples, each
 * {text, chat, text_answer, chat_answer} and its `choices`, if any; an `ending` is all that follows
 * the text, where the task has a separator or a continuation. They are the first in their
 * file that are not among the items, so that every item, shard and model sees the same ones. Runs
 * are recognised by a digest of this, so its shape must not change. With `fewshot.text` a list
 * holds one {worked}.
 */
json_t *fewshot_load(const task *self, const items *scored, GError **error);

/* The key, among those, of the examples for a record. */
const char *fewshot_kind(const task *self, const value *record, arena *memory);
