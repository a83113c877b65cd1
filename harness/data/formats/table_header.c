#include "data/formats/table_header.h"

#include "data/fields.h"

#include <csv.h>
#include <string.h>

enum { ROWS_SEARCHED = 32, LONGEST_NAME = 100 };

static bool is_padding(const struct dialect *dialect, char byte) {
    return dialect->padded && byte == ' ';
}

static bool opens_cell(const char *row, const char *quote, const struct dialect *dialect) {
    while (quote > row && is_padding(dialect, quote[-1]))
        quote--;
    return quote == row || quote[-1] == dialect->separator;
}

static bool ends_cell(const char *at, const char *end, const struct dialect *dialect) {
    while (at < end && is_padding(dialect, *at))
        at++;
    return at == end || *at == dialect->separator || *at == '\r' || *at == '\n';
}

/* What follows the quoted cell that opens at `at`, or NULL when it does not close. */
static const char *after_quoted(const char *at, const char *end) {
    while ((at = memchr(at + 1, '"', (size_t)(end - at - 1))))
        if (++at == end || *at != '"')
            break;
    return at;
}

static const char *end_of_line(const char *at, const char *end, const struct dialect *dialect) {
    const char *found = memchr(at, dialect->line_end, (size_t)(end - at));
    return found ? found : end;
}

enum row_quoting table_row_extent(tm_text text, const struct dialect *dialect, size_t *size) {
    const char *at = text.data, *end = at + text.size;
    const char *line_end = end_of_line(at, end, dialect);
    *size = (size_t)(line_end - text.data);
    while ((at = memchr(at, '"', (size_t)(line_end - at)))) {
        if (!opens_cell(text.data, at, dialect)) {
            at++;
            continue;
        }
        at = after_quoted(at, end);
        if (!at)
            return QUOTING_OPEN;
        if (!ends_cell(at, end, dialect))
            return QUOTING_STRAY;
        if (at > line_end)
            line_end = end_of_line(at, end, dialect);
    }
    *size = (size_t)(line_end - text.data);
    return QUOTING_SOUND;
}

static int never(unsigned char byte) {
    (void)byte;
    return false;
}

static int is_blank(unsigned char byte) {
    return byte == ' ';
}

void table_row_cells(tm_text row, const struct dialect *dialect, enum row_kind kind,
                     void (*take)(void *text, size_t size, void *context), void *context) {
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, (unsigned char)dialect->separator);
    csv_set_quote(&parser, kind == ROW_LITERAL ? '\0' : '"');
    /* By default libcsv trims cells and ends rows. It is much faster without the calls that stop
     * it, so a row that has nothing to lose goes without them. */
    if (kind != ROW_PLAIN) {
        csv_set_space_func(&parser, dialect->padded ? is_blank : never);
        csv_set_term_func(&parser, never);
    }
    csv_set_blk_size(&parser, row.size + 1);
    csv_set_realloc_func(&parser, g_realloc);
    csv_set_free_func(&parser, g_free);
    csv_parse(&parser, row.data, row.size, take, NULL, context);
    csv_fini(&parser, take, NULL, context);
    csv_free(&parser);
}

static void add_text(void *text, size_t size, void *texts) {
    g_ptr_array_add(texts, g_strstrip(g_strndup(size ? text : "", size)));
}

GPtrArray *table_row_texts(tm_text row, const struct dialect *dialect) {
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    size_t size = 0;
    while (row.size && row.data[row.size - 1] == '\r')
        row.size--;
    bool sound = table_row_extent(row, dialect, &size) == QUOTING_SOUND;
    table_row_cells(row, dialect, sound ? ROW_TEXT : ROW_LITERAL, add_text, texts);
    return texts;
}

/* A row that might be the header. */
struct candidate {
    size_t offset, size;
    size_t cells, filled, known;
    size_t width; /* up to its last filled cell */
};

static struct candidate weigh_row(tm_text row, const struct dialect *dialect,
                                  const struct field_names *names) {
    g_autoptr(GPtrArray) texts = table_row_texts(row, dialect);
    struct candidate weighed = {.size = row.size, .cells = texts->len};
    for (size_t i = 0; i < texts->len; i++) {
        const char *text = texts->pdata[i];
        weighed.filled += *text != '\0';
        weighed.width = *text ? i + 1 : weighed.width;
        weighed.known += *text && strlen(text) < LONGEST_NAME && fields_named(text, names);
    }
    return weighed;
}

static size_t weigh_rows(tm_text head, const struct dialect *dialect,
                         const struct field_names *names, struct candidate *rows) {
    size_t count = 0;
    for (size_t offset = 0, size = 0; offset < head.size && count < ROWS_SEARCHED;
         offset += size + 1) {
        table_row_extent((tm_text){head.data + offset, head.size - offset}, dialect, &size);
        rows[count] = weigh_row((tm_text){head.data + offset, size}, dialect, names);
        rows[count].offset = offset;
        count += rows[count].filled > 0;
    }
    return count;
}

static size_t count_as_wide(const struct candidate *rows, size_t count, size_t cells) {
    size_t same = 0;
    for (size_t i = 0; i < count; i++)
        same += rows[i].cells == cells;
    return same;
}

/* A title is narrower than the rows below it, or leaves most of its cells empty. */
static bool spans_table(const struct candidate *rows, size_t count) {
    size_t width = 0;
    for (size_t i = 1; i < count; i++)
        width = MAX(width, rows[i].width);
    return 2 * count_as_wide(rows, count, rows->cells) > count && 2 * rows->filled > width;
}

/* Two fields' names mark a header for certain. One might be a word in a title or in the data, so
 * it counts only in the first row that spans the table, or among the few above a lone column. */
static size_t choose_row(const struct candidate *rows, size_t count, unsigned *confidence) {
    size_t chosen = count;
    for (size_t i = 0; i < count; i++) {
        if (rows[i].known >= 2) {
            *confidence = 3;
            return i;
        }
        if (chosen < count && rows[chosen].known)
            break;
        bool lone_name = rows[i].cells == 1 && rows[i].known && i < 3;
        if ((chosen == count || lone_name) && spans_table(rows + i, count - i))
            chosen = i;
    }
    *confidence = chosen == count ? 0 : rows[chosen].known ? 2 : rows[chosen].cells > 1;
    return chosen == count ? 0 : chosen;
}

static bool is_padded(tm_text row, char separator) {
    size_t separators = 0, spaced = 0;
    for (size_t i = 0; i + 1 < row.size; i++) {
        separators += row.data[i] == separator;
        spaced += row.data[i] == separator && row.data[i + 1] == ' ';
    }
    return separators && spaced == separators;
}

struct table_header table_header_find(tm_text head, char line_end,
                                      const struct field_names *names) {
    struct table_header best = {.dialect = {',', line_end}};
    unsigned best_confidence = 0;
    for (const char *separator = ",\t;|"; *separator; separator++) {
        struct dialect dialect = {*separator, line_end};
        struct candidate rows[ROWS_SEARCHED];
        size_t count = weigh_rows(head, &dialect, names, rows);
        if (!count)
            continue;
        unsigned confidence = 0;
        const struct candidate *row = &rows[choose_row(rows, count, &confidence)];
        if (confidence < best_confidence ||
            (confidence == best_confidence && row->cells <= best.columns))
            continue;
        size_t below = count - (size_t)(row - rows) - 1;
        dialect.padded = is_padded((tm_text){head.data + row->offset, row->size}, *separator);
        best_confidence = confidence;
        best = (struct table_header){dialect, row->offset, row->size, row->cells, row->known};
        best.regular = below && count_as_wide(row + 1, below, row->cells) + 1 >= MAX(below, 2);
    }
    return best;
}
