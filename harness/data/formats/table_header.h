/* Finding a table's header row and separator, and parting its rows and cells. */
#pragma once

#include "data/row.h"

/* How a table is written. */
struct table_style {
    char separator;
    char line_end;
    bool padded; /* spaces around a cell are layout, as in "a, b" */
};

enum row_quoting {
    QUOTING_SOUND,
    QUOTING_OPEN,  /* a quoted cell does not close within the text */
    QUOTING_STRAY, /* text follows a closing quote */
};

/* Sets *size to that of the row which starts `text`, up to its line end; to that of its first line
 * when the quoting is unsound. */
enum row_quoting table_row_extent(tm_text text, const struct table_style *style, size_t *size);

/* The cells of one row, which is rewritten in place. */
struct cell_cursor {
    char *at, *end; /* `end` holds a NUL; `at` is past it once the last cell is taken */
    const struct table_style *style;
    bool quotes; /* they may enclose cells, and are not characters like any other */
};

/* Sets *cell to the next one, as a text. False when none is left. */
bool table_next_cell(struct cell_cursor *cursor, value *cell);

/* The cells of one row, without the space around them, as a list of texts. */
value table_row_texts(tm_text row, const struct table_style *style, arena *memory);

struct table_header {
    struct table_style style;
    size_t offset, size; /* of the header row within the head */
    size_t columns;
    size_t known; /* the columns that name a field */
    bool regular; /* rows follow it, and nearly all are as wide as it is */
};

/* The likeliest header among the first rows of a file's head. `columns` is 0 when all are empty. */
struct table_header table_header_find(tm_text head, char line_end, const struct field_names *names);
