/* Short texts as 16-bit units, as a caller may give them: see tm_plain_units. Their sizes are in
 * bytes. */
#pragma once

#include "text/workspace.h"

enum { TM_UNIT = sizeof(uint16_t), TM_UNIT_ALPHABET = UINT16_MAX + 1 };

/* The words between white space, as tm_wer_words would find them. */
bool tm_unit_words(tm_workspace *workspace, tm_text text, tm_words *words);

/* Sets *units to a copy of a text in UTF-8. False if it has more than TM_MOST_UNITS characters or
 * one past U+FFFF, or when out of memory. */
bool tm_decode_units(const tm_kernels *kernels, tm_arena *arena, tm_text text, tm_text *units);

/* Replaces the text by its UTF-8. False when out of memory. */
bool tm_encode_units(tm_arena *arena, tm_text *text);
