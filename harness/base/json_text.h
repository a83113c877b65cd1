/* Parsing users' JSON. */
#pragma once

#include "data/row.h"

/* New: the value in `text`, which starts at `place`. Python's NaN and infinities become null, and
 * its lone surrogates U+FFFD. */
json_t *json_text_parse(tm_text text, struct place place, GError **error);

/* The size of the value that starts `text`, going by its brackets and quotes alone; 0 when it does
 * not end within the text. */
size_t json_text_extent(tm_text text);
