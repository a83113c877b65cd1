/* One record as a question, before the system prompt and the examples are put ahead of it. */
#pragma once

#include "task/task.h"

/* Its values are texts, and a list of them, in an arena. */
struct question {
    const value *text;    /* for a model to continue */
    const value *chat;    /* for a model that answers in turn */
    const value *choices; /* NULL when the task has none */
};

bool question_render(const task *self, const value *record, arena *memory,
                     struct question *question, GError **error);
