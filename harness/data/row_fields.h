/* From a record to its rows: the fields found and tidied, with calls, turns and samples settled. */
#pragma once

#include "data/row_file.h"

/* Sets the chosen fields in a row that has its record and place, and tidies them. *rows is that
 * row, or one for each text where its output is a list of texts. A list of calls is one reply. */
bool row_fill(const row_file *file, struct row *row, arena *memory, struct rows *rows,
              GError **error);
