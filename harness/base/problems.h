/* Errors that are gathered, so that one attempt reports them all. */
#pragma once

#include "base/json.h"

/* It begins zeroed. */
typedef struct problems {
    json_t *subjects; /* each message to the list of what it is about */
    enum status status;
} problems;

/* Takes *error, which may be NULL. `subject` may be NULL too. A repeated message is kept once. */
void problems_add(problems *self, const char *subject, GError **error);

static inline size_t problems_count(const problems *self) {
    return json_object_size(self->subjects);
}

/* True when there are none. Else it sets an error with a line for each, under `heading` unless that
 * is NULL. Of their statuses it has the one that most needs the user: bad input before a failure,
 * and that before a gap. */
bool problems_raise(const problems *self, const char *heading, GError **error);

void problems_clear(problems *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(problems, problems_clear)
