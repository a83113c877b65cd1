/*
 * Tables for people. A table is a JSON list of rows, each a list of cells. The first row holds the
 * headings and sets the width. `alignment` has an 'l' or an 'r' for each column.
 */
#pragma once

#include "base/json.h"

/* New: how a cell is shown. A text or an integer is as it stands, a real is a score, a list is an
 * interval, one of views/markup.h is its `text`, and anything else is "-". */
char *format_cell(const json_t *cell);

/* Columns past the end of `alignment` are to the right. */
void table_print(const json_t *table, const char *alignment);
