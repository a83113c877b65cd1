/* Holds outputs from files and logs to their finish reasons, as replies from a server are. */
#pragma once

#include "data/row.h"

/* What the user should hear of. It begins zeroed, and holds nothing to free. */
struct endings {
    gint unknown, cut_in_thinking;
    char first_unknown[64];
};

/* The output as scoring should see it: an error where its reason says that it is no answer, and
 * "length" for any truncation. It is a copy if that changes anything. Any thread. */
const struct row *endings_read(struct endings *self, const struct row *output, arena *memory);

/* Once all are read. */
void endings_report(const struct endings *self);
