/* Reading JSON that someone else wrote. */
#pragma once

#include "base/place.h"
#include "base/value.h"

/* The value in `text`, which starts at `place`; NULL on an error. Python's NaN and infinities
 * become null, and its lone surrogates U+FFFD. It owes nothing to `text`. Any thread. */
const value *json_text_parse(arena *memory, tm_text text, struct place place, GError **error);

/* The size of the value that starts `text`, going by its brackets and quotes alone; 0 when it does
 * not end within the text. */
size_t json_text_extent(tm_text text);
