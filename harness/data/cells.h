/* From a value as a file holds it to the cell that scoring reads. */
#pragma once

#include "data/row.h"

/* Replaces *cell where need be: null becomes an empty output, a conversation its last reply, and
 * SQuAD's answers their texts. */
bool cell_tidy(json_t **cell, int field, struct place place, GError **error);

/* Where *cell is text that spells a list, as JSON or as Python prints it, replaces it with the
 * list. Other text stays as it is, unless it has a list's brackets and one is `expected`. */
bool cell_read_list(json_t **cell, bool expected, struct place place, GError **error);
