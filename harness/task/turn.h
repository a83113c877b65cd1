/* One item as a question, and as a worked example, for each kind of endpoint. */
#pragma once

#include "task/task.h"

/* New: {text, chat} and, where the task has them, choices. `text` is for a model to continue. */
json_t *turn_question(const task *self, const json_t *record, GError **error);

/* New: the question, with `text_answer` and `chat_answer` from fewshot.answer or the reference. */
json_t *turn_example(const task *self, const json_t *record, json_t *reference, GError **error);

/* New: an answer as it continues a text: after a space, unless the text ends in white space. */
char *turn_continuation(const char *text, const char *answer);
