/* One record as a question, before the system prompt and the examples are put ahead of it. */
#pragma once

#include "task/task.h"

/* Its values are in an arena. */
struct question {
    const value *text;      /* for a model to continue */
    const value *chat;      /* for a model that answers in turn */
    const template *system; /* may be NULL */
    const value *choices;   /* NULL when the task has none */
};

/* `choices` are those to show, in their order; NULL when the task has none. */
bool question_render(const task *self, const value *record, const value *choices, arena *memory,
                     struct question *question, GError **error);

/* The same for an item, with its choices as it shows them. */
bool question_of(const task *self, const value *record, arena *memory, struct question *question,
                 GError **error);
