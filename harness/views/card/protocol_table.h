/* A card's table of how each row's models were asked and graded. */
#pragma once

#include "base/json.h"

/* New: its headings. */
json_t *protocol_table_new(void);

/* Adds a line for each way in which a board's models were measured, and returns how many. A board
 * that `has_namesake` also gets the digests that set it apart. */
size_t protocol_table_add(json_t *table, const json_t *board, const char *label, bool has_namesake);

/* Removes the columns that say nothing. */
void protocol_table_trim(json_t *table);
