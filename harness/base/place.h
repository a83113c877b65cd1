/* Where in a user's file something is, for messages. */
#pragma once

#include "base/error.h"

#include <textmetrics.h>

struct place {
    const char *path; /* borrowed; NULL when there is no such place */
    size_t line;
};

/* Puts "PATH:LINE: " before an error that is already set. Returns false. */
bool place_locate(struct place place, GError **error);

/* Sets a bad-input error that starts with the place. Returns false. */
bool fail_at(struct place place, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Refuses text that is not UTF-8, with a command that converts it. */
bool check_utf8(tm_text text, struct place place, GError **error);

size_t count_byte(const char *data, size_t size, char byte);
