/* Which of a task's templates word a record: its own, or those of the record's group. */
#pragma once

#include "task/task.h"

/* NULL where the task has `group_prompts`, and none for the record's group. */
const struct wording *wording_for(const task *self, const value *record, arena *memory,
                                  GError **error);

/* The template of a text to continue, and that of a chat turn. Each stands in for the other. */
static inline const template *wording_text(const struct wording *self) {
    return self->prompt ? self->prompt : self->chat_prompt;
}

static inline const template *wording_chat(const struct wording *self) {
    return self->chat_prompt ? self->chat_prompt : self->prompt;
}
