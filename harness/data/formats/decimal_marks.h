/* Numbers between semicolons, which is how spreadsheets save tables where 0,5 is a half. */
#pragma once

#include "data/formats/table_header.h"
#include "data/row_file.h"

/* A column's mark is a set of these: those that its cells show beyond doubt. */
enum { MARK_COMMA = 1, MARK_POINT = 2 };

/* Predictions and references are `paired`: they are read alike, or equal cells would differ. */
struct decimal_marks {
    const guint8 *with_texts, *with_numbers; /* each column's, by how the pairs are read */
    enum pair_reading pairs;                 /* as the table's own columns suggest */
};

/* From the rows in `head`. A column that shows no mark takes the others'. One that is mostly text
 * gets MARK_POINT, and so stays as written: its 1,000 is no decimal. Pairs that are `formulas` stay
 * so too, since 1,2 may be two roots; unless they hold only numbers, of which one such as 0,5 or
 * 1.234,5 is plainly a decimal. */
struct decimal_marks decimal_marks_find(tm_text head, const struct table_style *style,
                                        size_t columns, const bool *paired, bool formulas,
                                        arena *memory);

/* Respells a cell in place, where it is a number with a decimal comma or with points between its
 * thousands. False when it is one such as 1.234 and the mark does not say which it is. */
bool decimal_respell(value *cell, guint8 mark);
