/* Printing the lines that sample_index_line gives. Without `full`, long texts are cut. */
#pragma once

#include "store/sample_index.h"

/* The heading of an item, from one of its lines: its id, scores, prompt and references. */
void item_print(const sample_index *run, const value *line, bool full);

/* One sample under the heading that was made from the line `heading`. With `numbered`, it is one of
 * several. */
void sample_print(const sample_index *run, const value *line, const value *heading, bool numbered,
                  bool full);

/* The line as JSON in ASCII, so that no text in it can drive a terminal. */
void sample_print_json(const value *line);
