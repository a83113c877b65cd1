/* Multiple choice: a task's `choices` name a field that holds a list, or are a list of templates.
 */
#pragma once

#include "task/task.h"

/* New: an item's choices, as a list of texts. */
json_t *choices_of(const task *self, const json_t *record, GError **error);

/* Finds the choice that a reference means: an index from 0, a choice's text or a letter. */
bool choices_find(const json_t *choices, const json_t *reference, size_t *index, GError **error);

/* Whether the choices are just "A", "B" and so on, their texts being in the prompt. */
bool choices_are_letters(const json_t *choices);

/* New: "A. first\nB. second". */
char *choices_lettered(const json_t *choices);

/* New: "A" for 0. */
json_t *choice_letter(size_t index);
