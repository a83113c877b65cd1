/* CSV, TSV and their like, as people and spreadsheets save them. */
#include "data/formats/decimal_marks.h"
#include "data/formats/format.h"

struct table {
    struct table_style style;
    const char **columns;       /* their names, each different */
    size_t width;               /* up to the last column that the header names */
    struct decimal_marks marks; /* zero unless semicolons part the columns */
    tm_text header;             /* as written */
};

/* ---- Telling a table from text -------------------------------------------------------------- */

static struct table_header find_header(const row_file *self) {
    const struct input *input = &self->input;
    return table_header_find((tm_text){input->data, input->size}, input->line_end,
                             &self->facts.request.names);
}

/* Other usual names, such as "answer", might well be a file's first text. */
static bool is_lone_header(const struct input *input, const struct table_header *header) {
    static const char *const names[] = {"prediction", "predictions", "reference",
                                        "references", "label",       NULL};
    g_autofree char *first = g_ascii_strdown(input->data, (gssize)header->size);
    return header->offset == 0 && header->size && g_strv_contains(names, g_strchomp(first));
}

static bool recognise_table(const row_file *self) {
    if (self->facts.request.columns)
        return true;
    struct table_header header = find_header(self);
    /* Sentences that happen to have as many commas as each other are no table. */
    bool is_prose = header.style.padded && may_be_texts(&self->facts.request);
    if (self->facts.request.side == SIDE_BOTH)
        return header.known || (header.columns > 1 && header.regular && !is_prose);
    if (is_lone_header(&self->input, &header))
        return true;
    /* A line of prose may hold a comma and a word such as "answer", so ask for more. */
    bool sure = header.known >= 2 || (header.known && header.columns > 1 && !header.style.padded);
    return sure && header.regular && (header.offset == 0 || !header.style.padded);
}

/* ---- Cutting -------------------------------------------------------------------------------- */

/* Sets *size to that of the next row. Between tabs, quotes that enclose no cell are just text. */
static bool find_row_end(struct input *input, const struct table_style *style, size_t *size,
                         GError **error) {
    for (;;) {
        enum row_quoting quoting =
            table_row_extent((tm_text){input->data, input->size}, style, size);
        bool whole = quoting == QUOTING_STRAY || (quoting == QUOTING_SOUND && *size < input->size);
        if (!whole && !input->ended) {
            if (!input_more(input, LIMIT_ROW_BYTES, error))
                return false;
        } else if (quoting == QUOTING_SOUND) {
            return true;
        } else if (style->separator == '\t') {
            return input_find_line_end(input, size, error);
        } else {
            return fail_at(input_place(input), error,
                           "%s; a quote within a quoted cell is written \"\"",
                           quoting == QUOTING_OPEN ? "a quoted cell never closes"
                                                   : "text follows a cell's closing quote");
        }
    }
}

static inline bool take_row(struct input *input, const struct table_style *style,
                            struct raw_record *raw, GError **error) {
    size_t size = 0;
    if (!input_find_line_end(input, &size, error))
        return false;
    bool quoted = memchr(input->data, '"', size) != NULL;
    if (quoted && !find_row_end(input, style, &size, error))
        return false;
    raw->line = input->size ? input->line : 0;
    input->line += quoted ? count_byte(input->data, size, input->line_end) : 0;
    raw->text = input_take_line(input, size);
    return true;
}

static bool is_empty_row(const struct table *table, tm_text row) {
    /* In a table of one column, "" is how an empty output is told from an empty row. */
    for (size_t i = 0; i < row.size; i++)
        if (row.data[i] != table->style.separator && row.data[i] != ' ' &&
            (row.data[i] != '"' || table->width == 1))
            return false;
    return true;
}

/* Tables joined with `cat` repeat it. */
static bool is_header_again(const struct table *table, tm_text row) {
    return table->width > 1 && row.size == table->header.size && *row.data == *table->header.data &&
           memcmp(row.data, table->header.data, row.size) == 0;
}

static bool starts_with_total(const struct table *table, tm_text row) {
    static const tm_text words[] = {
        {"total", 5}, {"totals", 6}, {"sum", 3}, {"average", 7}, {"mean", 4}};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (row.size > words[i].size && row.data[words[i].size] == table->style.separator &&
            g_ascii_strncasecmp(row.data, words[i].data, words[i].size) == 0)
            return true;
    return false;
}

/* A spreadsheet's closing row of totals is no item. In a column of texts the word may be one. */
static bool check_last_row(const row_file *self, const struct raw_record *raw, GError **error) {
    const struct table *table = self->state;
    for (size_t i = 0; i < self->input.size; i++)
        if (!g_ascii_isspace(self->input.data[i]) && self->input.data[i] != table->style.separator)
            return true;
    if (!self->facts.first || !table->width || !starts_with_total(table, raw->text))
        return true;
    const char *first = self->facts.first->members[0].text;
    field_set named = fields_named(table->columns[0], &self->facts.request.names);
    bool texts = named & ~TM_ROLE(FIELD_ID) && first[strspn(first, "0123456789+-.eE")];
    return texts || fail_at((struct place){self->name, raw->line}, error,
                            "the last row looks like totals and not an item; remove it");
}

static bool cut_row(row_file *self, struct raw_record *raw, GError **error) {
    const struct table *table = self->state;
    for (size_t first_line = self->input.line;;) {
        if (!take_row(&self->input, &table->style, raw, error))
            return false;
        if (!raw->line)
            return true;
        if (!is_empty_row(table, raw->text) && !is_header_again(table, raw->text))
            return !self->input.ended || check_last_row(self, raw, error);
        if (!check_blank_rows(self, first_line, raw->line, error))
            return false;
    }
}

/* ---- Opening -------------------------------------------------------------------------------- */

static bool read_header(row_file *self, struct table *table, GError **error) {
    struct raw_record raw = {0};
    if (!take_row(&self->input, &table->style, &raw, error))
        return false;
    struct place place = {self->name, raw.line};
    if (!check_utf8(raw.text, place, error))
        return false;
    if (count_byte(raw.text.data, raw.text.size, table->style.separator) >= LIMIT_COLUMNS)
        return fail_at(place, error, "the header has more than the limit of %d columns",
                       LIMIT_COLUMNS);
    table->header =
        (tm_text){arena_copy(&self->memory, raw.text.data, raw.text.size), raw.text.size};
    value names = table_row_texts(raw.text, &table->style, &self->memory);
    table->columns = arena_new(&self->memory, const char *, names.size);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < names.size; i++) {
        const char *name = names.members[i].text;
        table->width = *name ? i + 1 : table->width;
        bool repeated = g_hash_table_contains(seen, name);
        if (repeated && fields_named(name, &self->facts.request.names) & TELLING_FIELDS)
            return fail_at(place, error, "two columns are named '%s'; rename one", name);
        if (!*name || repeated)
            name = arena_printf(&self->memory, "%s" UNNAMED_MARK "%zu", name, i + 1);
        table->columns[i] = name;
        g_hash_table_add(seen, (char *)name);
    }
    return true;
}

static bool open_table(row_file *self, GError **error) {
    struct table *table = self->state = arena_new0(&self->memory, struct table, 1);
    struct table_header header = find_header(self);
    table->style = header.style;
    /* Where there is no header, the commas in a first row of prose must not pass for separators. */
    bool has_tabs = self->facts.request.columns && memchr(self->input.data, '\t', self->input.size);
    if ((header.columns == 1 || has_tabs) && has_extension(self->facts.request.path, ".tsv"))
        table->style.separator = '\t';
    if (self->facts.request.columns) {
        table->columns = (const char **)self->facts.request.columns;
        table->width = g_strv_length((char **)table->columns);
        table->style.padded = false;
        /* A header that spells out the given names is passed over, as a repeated header is. */
        g_autofree char *line =
            g_strjoinv((char[]){table->style.separator, 0}, (char **)table->columns);
        table->header = (tm_text){arena_copy(&self->memory, line, strlen(line)), strlen(line)};
    } else {
        input_skip(&self->input, header.offset);
        if (!read_header(self, table, error))
            return false;
    }
    if (table->style.separator != ';')
        return true;
    const struct read_request *request = &self->facts.request;
    bool *paired = arena_new0(&self->memory, bool, table->width + 1);
    for (size_t i = 0; i < table->width; i++)
        paired[i] = fields_named(table->columns[i], &request->names) & PAIR_FIELDS;
    table->marks = decimal_marks_find((tm_text){self->input.data, self->input.size}, &table->style,
                                      table->width, paired, request->formulas, &self->memory);
    self->facts.pairs = table->marks.pairs;
    return true;
}

/* ---- Parsing -------------------------------------------------------------------------------- */

static enum row_kind kind_of_row(tm_text row, const struct table_style *style) {
    /* Written without a branch so that the compiler makes vector code of it. */
    unsigned char odd = 0;
    for (size_t i = 0; i < row.size; i++)
        odd |= ((signed char)row.data[i] <= '"') & (row.data[i] != style->separator);
    size_t size = 0;
    if (odd && style->separator == '\t' && table_row_extent(row, style, &size) != QUOTING_SOUND)
        return ROW_LITERAL;
    return odd ? ROW_TEXT : ROW_PLAIN;
}

/* Rewrites a cell in place, with each line end as a newline. */
static void use_newlines(value *cell) {
    char *out = memchr(cell->text, '\r', cell->size);
    if (!out)
        return;
    for (const char *at = out; *at; at++)
        if (at[0] != '\r' || at[1] != '\n')
            *out++ = (char)(*at == '\r' ? '\n' : *at);
    *out = '\0';
    cell->size = (guint32)(out - cell->text);
}

static bool respell_numbers(const row_file *self, value *cells, struct place place,
                            GError **error) {
    const struct table *table = self->state;
    const guint8 *marks =
        self->facts.pairs == PAIRS_AS_TEXTS ? table->marks.with_texts : table->marks.with_numbers;
    field_set scored = self->facts.request.wanted & ~(TM_ROLE(FIELD_ID) | OPTIONAL_FIELDS);
    for (size_t i = 0; i < table->width; i++)
        if (!decimal_respell(&cells[i], marks[i]) &&
            fields_named(table->columns[i], &self->facts.request.names) & scored)
            return fail_at(place, error,
                           "the point in %s could mark thousands or decimals; save the table "
                           "without thousands separators, or with commas between its cells",
                           cells[i].text);
    return true;
}

static const value *parse_row(const row_file *self, const struct raw_record *raw, arena *memory,
                              GError **error) {
    const struct table *table = self->state;
    struct place place = {self->name, raw->line};
    enum row_kind kind = kind_of_row(raw->text, &table->style);
    if (kind != ROW_PLAIN && !check_utf8(raw->text, place, error))
        return NULL;
    value *record = arena_new(memory, value, 1 + table->width);
    struct table_cells cells = {record + 1, table->width};
    table_row_cells(raw->text, &table->style, kind, memory, &cells);
    if (cells.count < table->width || cells.width > table->width) {
        fail_at(place, error, "this row has %zu cell%s, but the table has %zu columns; %s",
                cells.count, PLURAL(cells.count), table->width,
                cells.count > table->width ? "put quotes around a cell that holds the separator"
                                           : "fill in the row or remove it");
        return NULL;
    }
    for (size_t i = 0; kind != ROW_PLAIN && i < table->width; i++)
        use_newlines(&cells.list[i]);
    if (table->marks.with_texts && !respell_numbers(self, cells.list, place, error))
        return NULL;
    *record =
        (value){VALUE_MAP, (guint32)table->width, .members = cells.list, .keys = table->columns};
    return record;
}

const struct format table_format = {
    .name = "csv",
    .extensions = {".csv", ".tsv"},
    .text_cells = true,
    .recognise = recognise_table,
    .open = open_table,
    .cut = cut_row,
    .parse = parse_row,
};
