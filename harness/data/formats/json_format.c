/* JSON Lines, a JSON array, indented values one after another, or one object that holds a table. */
#include "data/formats/json_format.h"

#include "base/json_text.h"
#include "base/simdjson_adapter.h"
#include "data/formats/document.h"
#include "data/formats/format.h"
#include "data/large_texts.h"

struct json_file {
    enum { ONE_A_LINE, INDENTED, IN_ARRAY, IN_DOCUMENT } arrangement;
    const value *records; /* of a document */
    GString *shortened;   /* the latest record, where there are large fields; else NULL */
};

static tm_text after_space(tm_text text, size_t from) {
    while (from < text.size && g_ascii_isspace(text.data[from]))
        from++;
    return (tm_text){text.data + from, text.size - from};
}

static bool starts_with_one_of(tm_text text, const char *bytes) {
    return text.size && text.data[0] && strchr(bytes, text.data[0]);
}

/* ---- Telling JSON from text ----------------------------------------------------------------- */

/* Whether a line goes on in words after its brackets close, as "[[Paris]] is a city" does. */
static bool is_prose(tm_text head, size_t extent) {
    if (!extent || memchr(head.data, '\n', extent))
        return false;
    tm_text rest = after_space(head, extent);
    return rest.size && !starts_with_one_of(rest, "{[,") &&
           !memchr(head.data + extent, '\n', (size_t)(rest.data - head.data) - extent);
}

/* Whether the first record names something to score. Failed requests before it name nothing. */
static bool holds_records(const struct read_request *request, tm_text head) {
    g_auto(arena) memory = {0};
    field_set offered = 0, texts = TM_ROLE(FIELD_ID) | TM_ROLE(TM_TEXT);
    field_set failure = TM_ROLE(FIELD_ID) | TM_ROLE(FIELD_ERROR);
    do {
        tm_text text = {head.data, json_text_extent(head)};
        const value *first = json_text_parse(&memory, text, (struct place){0}, NULL);
        offered = fields_offered(value_length(first) ? first->members : first, &request->names);
        if (offered & (TM_ROLE(TM_PREDICTION) | TM_ROLE(TM_REFERENCE)) ||
            offered & request->wanted & LIST_FIELDS || (offered & texts) == texts ||
            (offered & failure) == failure ||
            (request->side == SIDE_ITEMS && offered & TM_ROLE(TM_TEXT)))
            return true;
        head = after_space(head, text.size);
    } while (offered & TM_ROLE(FIELD_ERROR));
    return false;
}

static bool recognise_json(const row_file *self) {
    tm_text head = after_space((tm_text){self->input.data, self->input.size}, 0);
    if (!starts_with_one_of(head, "{["))
        return false;
    size_t extent = json_text_extent(head);
    if (is_prose(head, extent))
        return false;
    /* The outputs in a file of texts may themselves be JSON. */
    if (has_extension(self->facts.request.path, ".txt") && may_be_texts(&self->facts.request))
        return holds_records(&self->facts.request, head);
    if (starts_with_one_of(after_space(head, 1), head.data[0] == '{' ? "\"" : "{[\""))
        return true;
    /* What is left is an array of numbers, or a text such as "[Music]". */
    g_auto(arena) memory = {0};
    return head.data[0] == '[' && !after_space(head, extent).size &&
           json_text_parse(&memory, head, (struct place){0}, NULL);
}

/* ---- Cutting -------------------------------------------------------------------------------- */

bool json_skip_space(struct input *input, GError **error) {
    size_t size = 0;
    if (input->size && !g_ascii_isspace(input->data[0]))
        return true;
    if (!input_find_text(input, 0, &size, error))
        return false;
    input_skip(input, size);
    return true;
}

bool json_find_extent(struct input *input, size_t limit, size_t *size, GError **error) {
    while (!(*size = json_text_extent((tm_text){input->data, input->size})) && !input->ended)
        if (!input_more(input, limit, error))
            return false;
    *size = *size ? *size : input->size;
    return true;
}

/* Moves to an array's next element, or sets *closed. It never passes the closing bracket. */
static bool find_element(row_file *self, bool *closed, GError **error) {
    struct input *input = &self->input;
    bool separated = self->taken == 0;
    if (!separated && input->size && input->data[0] == ',') {
        separated = true;
        input_skip(input, 1);
        if (!json_skip_space(input, error))
            return false;
    }
    if (!input->size)
        return fail_at(input_place(input), error,
                       "broken JSON: the array never closes; is the file cut short?");
    *closed = input->data[0] == ']';
    if (!*closed)
        return separated || fail_at(input_place(input), error, "broken JSON: ',' or ']' expected");
    size_t after = 0;
    if (!input_find_text(input, 1, &after, error))
        return false;
    if (after == input->size)
        return true;
    input_skip(input, after);
    return fail_at(input_place(input), error, "broken JSON: text follows the array's end");
}

static bool cut_json(row_file *self, struct raw_record *raw, GError **error) {
    struct json_file *file = self->state;
    struct input *input = &self->input;
    if (file->arrangement == IN_DOCUMENT) { /* a record's line is its number, from 1 */
        if (self->taken < file->records->size)
            *raw = (struct raw_record){{"", 0}, self->taken + 1};
        return true;
    }
    bool closed = false;
    if (!json_skip_space(input, error) ||
        (file->arrangement == IN_ARRAY && !find_element(self, &closed, error)))
        return false;
    if (closed || !input->size)
        return true;
    size_t size = 0;
    raw->line = input->line;
    if (file->shortened && input->data[0] == '{') {
        if (!large_texts_cut(self->facts.request.large, input, file->shortened, error))
            return false;
        raw->text = (tm_text){file->shortened->str, file->shortened->len};
    } else if (file->arrangement == ONE_A_LINE) {
        if (!input_find_line_end(input, &size, error))
            return false;
        raw->text = input_take_line(input, size);
    } else {
        if (!json_find_extent(input, LIMIT_ROW_BYTES, &size, error))
            return false;
        raw->text = (tm_text){input->data, size};
        input_skip(input, size);
    }
    return true;
}

/* ---- Parsing -------------------------------------------------------------------------------- */

static const value *parse_json(const row_file *self, const struct raw_record *raw, arena *memory,
                               GError **error) {
    const struct json_file *file = self->state;
    if (file->arrangement != IN_DOCUMENT)
        return json_text_parse(memory, raw->text, (struct place){self->name, raw->line}, error);
    return value_member(file->records, raw->line - 1);
}

/* ---- Opening -------------------------------------------------------------------------------- */

/* Where the file is a single object that holds many records, takes them from it. */
static bool open_document(row_file *self, GError **error) {
    struct json_file *file = self->state;
    struct input *input = &self->input;
    size_t size = 0, next = 0;
    if (!json_find_extent(input, LIMIT_DOCUMENT_BYTES, &size, error) ||
        !input_find_text(input, size, &next, error))
        return false;
    if (next < input->size)
        return true;
    const value *document =
        json_text_parse(&self->memory, (tm_text){input->data, size}, input_place(input), error);
    if (!document)
        return false;
    if (!document_records(document, &self->facts.request.names, &self->memory, &file->records,
                          error)) {
        g_prefix_error(error, "%s: ", input->name);
        return false;
    }
    if (file->records) {
        self->name = g_intern_string(arena_printf(&self->memory, "%s, entry", input->name));
        self->held = true;
        file->arrangement = IN_DOCUMENT;
    }
    return true;
}

/* Whether the first value, whose extent may be unknown, runs on past its line. One that does not
 * end there, and stops where no writer would, is a broken line. */
static bool is_indented(const struct input *input, size_t extent) {
    const char *end = memchr(input->data, input->line_end, extent ? extent : input->size);
    if (extent || !end)
        return end != NULL;
    while (g_ascii_isspace(end[-1]))
        end--;
    return strchr("{[,:", end[-1]) != NULL;
}

static bool is_keyed_samples(const row_file *self, tm_text head) {
    g_auto(arena) memory = {0};
    const struct read_request *request = &self->facts.request;
    const value *whole = request->side == SIDE_OUTPUTS && self->input.ended
                             ? json_text_parse(&memory, head, (struct place){0}, NULL)
                             : NULL;
    if (!value_is(whole, VALUE_MAP) || whole->size < 2 || fields_offered(whole, &request->names))
        return false;
    for (size_t i = 0; i < whole->size; i++)
        if (whole->members[i].kind != VALUE_LIST)
            return false;
    return true;
}

static bool open_json(row_file *self, GError **error) {
    struct input *input = &self->input;
    struct json_file *file = self->state = arena_new0(&self->memory, struct json_file, 1);
    if (self->facts.request.large)
        file->shortened = g_string_new(NULL);
    if (input->converted) {
        self->name = g_intern_string(arena_printf(&self->memory, "%s, row", input->name));
        return true;
    }
    if (!json_skip_space(input, error))
        return false;
    /* The first record may be too large to look at whole, and no more need be known of it. */
    if (file->shortened && input->size && input->data[0] == '{')
        return true;
    /* An array is the first of several rows only if more follows it, so its end must be seen. */
    bool said_lines = has_extension(self->facts.request.path, ".jsonl");
    while (said_lines && !input->ended && input->size < LIMIT_ROW_BYTES &&
           !memchr(input->data, input->line_end, input->size - 1))
        if (!input_more(input, LIMIT_ROW_BYTES, error))
            return false;
    tm_text head = {input->data, input->size};
    size_t extent = json_text_extent(head);
    bool several = extent && after_space(head, extent).size;
    bool indented = is_indented(input, extent);
    if (starts_with_one_of(head, "[") && (!several || indented)) {
        input_skip(input, 1);
        file->arrangement = IN_ARRAY;
        return true;
    }
    file->arrangement = indented ? INDENTED : ONE_A_LINE;
    bool broken = !extent && memchr(head.data, input->line_end, head.size);
    /* One line of JSON Lines is one record, unless it is {id: [samples]} under the wrong name. */
    bool one_record = said_lines && !several && !is_keyed_samples(self, head);
    if (several || (!indented && (broken || one_record)) || !starts_with_one_of(head, "{"))
        return true;
    return open_document(self, error);
}

static void close_json(void *state) {
    struct json_file *file = state;
    if (file->shortened)
        g_string_free(file->shortened, true);
}

const struct format json_format = {
    .name = "json",
    .extensions = {".json", ".jsonl", ".ndjson"},
    .recognise = recognise_json,
    .open = open_json,
    .cut = cut_json,
    .parse = parse_json,
    .peek = simdjson_peek,
    .close = close_json,
};
