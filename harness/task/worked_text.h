/* Few-shot examples that come as finished text, a file for each kind of item: `fewshot.text`. */
#pragma once

#include "task/task.h"

/* Appends {worked: TEXT} to each list in `examples`, whose keys are as fewshot_kind gives them. */
bool worked_text_load(const struct fewshot *self, json_t *examples, GError **error);
