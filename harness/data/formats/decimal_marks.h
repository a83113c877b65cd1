/* Numbers between semicolons, which is how spreadsheets save tables where 0,5 is a half. */
#pragma once

#include "data/formats/table_header.h"

/* A column's mark is a set of these: those that its cells show beyond doubt. */
enum { MARK_COMMA = 1, MARK_POINT = 2 };

/* Each column's mark, from the rows in `head`. One that shows none takes the others'.
 * A column that is mostly text gets MARK_POINT, and so stays as written: its 1,000 is no decimal.
 * Predictions and references are `paired`, and stay so only together, or equal cells would differ.
 * As `formulas` they stay so too, since 1,2 may be two roots; unless they hold only numbers, of
 * which one such as 0,5 or 1.234,5 is plainly a decimal. */
const guint8 *decimal_marks_find(tm_text head, const struct table_style *style, size_t columns,
                                 const bool *paired, bool formulas, arena *memory);

/* Respells a cell in place, where it is a number with a decimal comma or with points between its
 * thousands. False when it is one such as 1.234 and the mark does not say which it is. */
bool decimal_respell(value *cell, guint8 mark);
