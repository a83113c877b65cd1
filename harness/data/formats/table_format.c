/* CSV, TSV and their like, as people and spreadsheets save them. */
#include "base/limits.h"
#include "data/formats/decimal_marks.h"
#include "data/formats/format.h"

#include <string.h>

struct table {
    const struct field_names *names;
    struct dialect dialect;
    GPtrArray *columns; /* their names, each different */
    size_t named;       /* up to the last that the header names */
    guint8 *marks;      /* each column's decimal mark; NULL unless semicolons part them */
    GString *header;    /* as written */
};

static struct table_header find_header(const reader *self) {
    const struct input *input = &self->input;
    return table_header_find((tm_text){input->data, input->size}, input->line_end,
                             &self->request.names);
}

/* Other usual names, such as "answer", might well be a file's first text. */
static bool is_lone_header(const struct input *input, const struct table_header *header) {
    static const char *const names[] = {"prediction", "predictions", "reference",
                                        "references", "label",       NULL};
    g_autofree char *first = g_ascii_strdown(input->data, (gssize)header->size);
    return header->offset == 0 && header->size && g_strv_contains(names, g_strchomp(first));
}

static bool recognise_table(const reader *self) {
    if (self->request.columns)
        return true;
    struct table_header header = find_header(self);
    if (self->request.side == SIDE_BOTH)
        return header.known || (header.columns > 1 && header.regular);
    if (is_lone_header(&self->input, &header))
        return true;
    /* A line of prose may hold a comma and a word such as "answer", so ask for more. */
    bool sure = header.known >= 2 || (header.known && header.columns > 1 && !header.dialect.padded);
    return sure && header.regular && (header.offset == 0 || !header.dialect.padded);
}

/* Sets *size to that of the next row. Between tabs, quotes that enclose no cell are just text. */
static bool find_row_end(struct input *input, const struct dialect *dialect, size_t *size,
                         GError **error) {
    for (;;) {
        enum row_quoting quoting =
            table_row_extent((tm_text){input->data, input->size}, dialect, size);
        bool whole = quoting == QUOTING_STRAY || (quoting == QUOTING_SOUND && *size < input->size);
        if (!whole && !input->ended) {
            if (!input_more(input, LIMIT_ROW_BYTES, error))
                return false;
        } else if (quoting == QUOTING_SOUND) {
            return true;
        } else if (dialect->separator == '\t') {
            return input_find_line_end(input, 0, size, error);
        } else {
            return fail_at(input_place(input), error,
                           "%s; a quote within a quoted cell is written \"\"",
                           quoting == QUOTING_OPEN ? "a quoted cell never closes"
                                                   : "text follows a cell's closing quote");
        }
    }
}

static bool take_row(struct input *input, const struct dialect *dialect, struct raw_record *raw,
                     GError **error) {
    size_t size = 0;
    if (!input_find_line_end(input, 0, &size, error))
        return false;
    bool quoted = memchr(input->data, '"', size) != NULL;
    if (quoted && !find_row_end(input, dialect, &size, error))
        return false;
    raw->line = input->size ? input->line : 0;
    input->line += quoted ? count_byte(input->data, size, input->line_end) : 0;
    raw->text = input_take_line(input, size);
    return true;
}

static bool is_empty_row(const struct table *table, tm_text row) {
    /* In a table of one column, "" is how an empty output is told from an empty row. */
    for (size_t i = 0; i < row.size; i++)
        if (row.data[i] != table->dialect.separator && row.data[i] != ' ' &&
            (row.data[i] != '"' || table->named == 1))
            return false;
    return true;
}

/* Tables joined with `cat` repeat it. */
static bool is_header_again(const struct table *table, tm_text row) {
    return table->named > 1 && row.size == table->header->len &&
           memcmp(row.data, table->header->str, row.size) == 0;
}

static bool starts_with_total(const struct table *table, tm_text row) {
    static const tm_text words[] = {
        {"total", 5}, {"totals", 6}, {"sum", 3}, {"average", 7}, {"mean", 4}};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (row.size > words[i].size && row.data[words[i].size] == table->dialect.separator &&
            g_ascii_strncasecmp(row.data, words[i].data, words[i].size) == 0)
            return true;
    return false;
}

/* A spreadsheet's closing row of totals is no item. In a column of texts the word may be one. */
static bool check_last_row(const reader *self, const struct raw_record *raw, GError **error) {
    const struct table *table = self->state;
    for (size_t i = 0; i < self->input.size; i++)
        if (!g_ascii_isspace(self->input.data[i]) &&
            self->input.data[i] != table->dialect.separator)
            return true;
    if (!self->first || !table->named || !starts_with_total(table, raw->text))
        return true;
    const char *name = table->columns->pdata[0];
    const char *first = json_string_value(json_object_get(self->first, name));
    bool texts = fields_named(name, table->names) & ~TM_ROLE(FIELD_ID) &&
                 first[strspn(first, "0123456789+-.eE")];
    return texts || fail_at(reader_place(self, raw), error,
                            "the last row looks like totals and not an item; remove it");
}

static bool split_row(reader *self, struct raw_record *raw, GError **error) {
    const struct table *table = self->state;
    for (size_t first_line = self->input.line;;) {
        if (!take_row(&self->input, &table->dialect, raw, error))
            return false;
        if (!raw->line)
            return true;
        if (!is_empty_row(table, raw->text) && !is_header_again(table, raw->text))
            return !self->input.ended || check_last_row(self, raw, error);
        if (!check_blank_rows(self, first_line, raw->line, error))
            return false;
    }
}

static bool name_columns(struct table *table, struct place place, GError **error) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < table->columns->len; i++) {
        char *name = table->columns->pdata[i];
        table->named = *name ? i + 1 : table->named;
        bool repeated = g_hash_table_contains(seen, name);
        if (repeated && fields_named(name, table->names))
            return fail_at(place, error, "two columns are named '%s'; rename one", name);
        if (!*name || repeated) {
            table->columns->pdata[i] = g_strdup_printf("%s" UNNAMED_MARK "%zu", name, i + 1);
            g_free(name);
        }
        g_hash_table_add(seen, table->columns->pdata[i]);
    }
    g_ptr_array_set_size(table->columns, (gint)table->named);
    return true;
}

static bool read_header(reader *self, const struct table_header *header, GError **error) {
    struct table *table = self->state;
    struct raw_record raw = {0};
    input_skip(&self->input, header->offset);
    if (!take_row(&self->input, &table->dialect, &raw, error) ||
        !check_utf8(raw.text, reader_place(self, &raw), error))
        return false;
    if (count_byte(raw.text.data, raw.text.size, table->dialect.separator) >= LIMIT_COLUMNS)
        return fail_at(reader_place(self, &raw), error,
                       "the header has more than the limit of %d columns", LIMIT_COLUMNS);
    g_string_append_len(table->header, raw.text.data, (gssize)raw.text.size);
    table->columns = table_row_texts(raw.text, &table->dialect);
    return name_columns(table, reader_place(self, &raw), error);
}

/* A header that spells out the given names is then passed over, as a repeated header is. */
static void use_given_columns(struct table *table, const json_t *names) {
    table->columns = g_ptr_array_new_with_free_func(g_free);
    table->dialect.padded = false;
    table->named = json_array_size(names);
    for (size_t i = 0; i < table->named; i++) {
        g_ptr_array_add(table->columns, json_to_text(json_array_get(names, i)));
        if (i)
            g_string_append_c(table->header, table->dialect.separator);
        g_string_append(table->header, table->columns->pdata[i]);
    }
}

static bool open_table(reader *self, GError **error) {
    struct table *table = self->state = g_new0(struct table, 1);
    struct table_header header = find_header(self);
    table->dialect = header.dialect;
    table->header = g_string_new("");
    if (header.columns == 1 && has_extension(self->request.path, ".tsv"))
        table->dialect.separator = '\t';
    table->names = &self->request.names;
    if (self->request.columns)
        use_given_columns(table, self->request.columns);
    else if (!read_header(self, &header, error))
        return false;
    if (table->dialect.separator == ';')
        table->marks = decimal_marks_find((tm_text){self->input.data, self->input.size},
                                          &table->dialect, table->named);
    return true;
}

/* Rewrites a cell in place and returns its size. */
static size_t use_newlines(char *text, size_t size) {
    size_t kept = 0;
    for (size_t i = 0; i < size; i++)
        if (text[i] != '\r' || i + 1 == size || text[i + 1] != '\n')
            text[kept++] = (char)(text[i] == '\r' ? '\n' : text[i]);
    return kept;
}

/* Where a row's cells go: into a record, or else into the cells of some fields. */
struct cell_sink {
    const struct table *table;
    enum row_kind kind;
    size_t column;
    size_t width; /* up to the last cell that is filled */
    json_t *record;
    const struct field_map *map;
    field_set fields;
    json_t **cells;
    char *doubtful; /* the first number in a field that could be read in two ways */
};

static json_t *cell_value(struct cell_sink *sink, size_t column, char *text, size_t size) {
    const struct table *table = sink->table;
    if (!size)
        return json_string_nocheck("");
    if (table->marks && !decimal_respell(text, &size, table->marks[column]) && !sink->doubtful &&
        fields_named(table->columns->pdata[column], table->names) & ~TM_ROLE(FIELD_ID))
        sink->doubtful = g_strndup(text, size);
    if (sink->kind != ROW_PLAIN && memchr(text, '\r', size))
        size = use_newlines(text, size);
    return json_stringn_nocheck(text, size);
}

static void take_cell(void *text, size_t size, void *context) {
    struct cell_sink *sink = context;
    size_t column = sink->column++;
    sink->width = size ? sink->column : sink->width;
    if (sink->record && column < sink->table->named)
        json_object_set_new_nocheck(sink->record, sink->table->columns->pdata[column],
                                    cell_value(sink, column, text, size));
    json_t *value = NULL;
    for (field_set rest = sink->fields; rest; rest &= rest - 1)
        if (sink->map->columns[first_field(rest)] == column)
            sink->cells[first_field(rest)] = value =
                value ? json_incref(value) : cell_value(sink, column, text, size);
}

static enum row_kind kind_of_row(tm_text row, const struct dialect *dialect) {
    unsigned char odd = 0;
    for (size_t i = 0; i < row.size; i++)
        odd |= ((signed char)row.data[i] <= '"') & (row.data[i] != dialect->separator);
    size_t size = 0;
    if (odd && dialect->separator == '\t' && table_row_extent(row, dialect, &size) != QUOTING_SOUND)
        return ROW_LITERAL;
    return odd ? ROW_TEXT : ROW_PLAIN;
}

static bool read_cells(const reader *self, const struct raw_record *raw, struct cell_sink *sink,
                       GError **error) {
    const struct table *table = sink->table = self->state;
    sink->kind = kind_of_row(raw->text, &table->dialect);
    if (sink->kind != ROW_PLAIN && !check_utf8(raw->text, reader_place(self, raw), error))
        return false;
    table_row_cells(raw->text, &table->dialect, sink->kind, take_cell, sink);
    g_autofree char *doubtful = sink->doubtful;
    if (doubtful)
        return fail_at(reader_place(self, raw), error,
                       "the point in %s could mark thousands or decimals; save the table without "
                       "thousands separators, or with commas between its cells",
                       doubtful);
    if (sink->column >= table->named && sink->width <= table->named)
        return true;
    return fail_at(
        reader_place(self, raw), error, "this row has %zu cell%s, but the table has %zu columns%s",
        sink->column, PLURAL(sink->column), table->named,
        sink->column > table->named ? "; put quotes around a cell that holds the separator"
                                    : "; fill in the row or remove it");
}

static json_t *parse_row(const reader *self, const struct raw_record *raw, GError **error) {
    g_autoptr(json_t) record = json_object();
    struct cell_sink sink = {.record = record};
    return read_cells(self, raw, &sink, error) ? g_steal_pointer(&record) : NULL;
}

static bool pick_cells(const reader *self, const struct raw_record *raw,
                       const struct field_map *map, field_set fields, json_t **cells,
                       GError **error) {
    struct cell_sink sink = {.map = map, .fields = fields, .cells = cells};
    return read_cells(self, raw, &sink, error);
}

static void free_table(void *state) {
    struct table *table = state;
    g_clear_pointer(&table->columns, g_ptr_array_unref);
    g_string_free(table->header, true);
    g_free(table->marks);
    g_free(table);
}

const struct format table_format = {
    .name = "csv",
    .extensions = {".csv", ".tsv"},
    .text_cells = true,
    .recognise = recognise_table,
    .open = open_table,
    .split = split_row,
    .parse = parse_row,
    .pick = pick_cells,
    .free_state = free_table,
};
