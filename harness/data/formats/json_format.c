/* JSON Lines, a JSON array, indented values one after another, or one object that holds a table. */
#include "base/limits.h"
#include "data/formats/document.h"
#include "data/formats/format.h"
#include "base/json_text.h"

#include <string.h>

#define SPACE " \t\r\n"

struct json_file {
    bool (*split)(reader *self, struct raw_record *raw, GError **error);
    size_t taken;
    bool closed;     /* the array has ended */
    json_t *records; /* of a document */
};

static tm_text after_space(tm_text text, size_t from) {
    while (from < text.size && g_ascii_isspace(text.data[from]))
        from++;
    return (tm_text){text.data + from, text.size - from};
}

static tm_text head_of(const reader *self) {
    return after_space((tm_text){self->input.data, self->input.size}, 0);
}

static bool starts_with_one_of(tm_text text, const char *bytes) {
    return text.size && text.data[0] && strchr(bytes, text.data[0]);
}

/* Whether a line goes on in words after its brackets close, as "[[Paris]] is a city" does. */
static bool is_prose(tm_text head, size_t extent) {
    if (!extent || memchr(head.data, '\n', extent))
        return false;
    tm_text rest = after_space(head, extent);
    return rest.size && !starts_with_one_of(rest, "{[,") &&
           !memchr(head.data + extent, '\n', (size_t)(rest.data - head.data) - extent);
}

/* Whether a value is, or starts with, a record that names something to score. */
static bool holds_records(const reader *self, const json_t *value) {
    field_set offered = fields_offered(json_is_array(value) ? json_array_get(value, 0) : value,
                                       &self->request.names);
    field_set texts = TM_ROLE(FIELD_ID) | TM_ROLE(TM_TEXT);
    return offered & (TM_ROLE(TM_PREDICTION) | TM_ROLE(TM_REFERENCE)) ||
           offered & self->request.wanted & LIST_FIELDS || (offered & texts) == texts ||
           (self->request.side == SIDE_ITEMS && offered & TM_ROLE(TM_TEXT));
}

static bool recognise_json(const reader *self) {
    tm_text head = head_of(self);
    if (!starts_with_one_of(head, "{["))
        return false;
    tm_text inside = after_space(head, 1);
    size_t extent = json_text_extent(head);
    if (is_prose(head, extent))
        return false;
    g_autoptr(json_t) first =
        json_text_parse((tm_text){head.data, extent}, input_place(&self->input), NULL);
    /* The outputs in a file of texts may themselves be JSON. */
    if (has_extension(self->request.path, ".txt") && self->request.side != SIDE_BOTH)
        return holds_records(self, first);
    if (head.data[0] == '{')
        return starts_with_one_of(inside, "\"");
    return starts_with_one_of(inside, "{[\"") || (first && !after_space(head, extent).size);
}

static bool skip_space(struct input *input, GError **error) {
    size_t size = 0;
    if (!input_find_other(input, 0, SPACE, &size, error))
        return false;
    if (size)
        input_skip(input, size);
    return true;
}

/* Sets *size to that of the value at the window's start; one that never ends runs to the end. */
static bool find_extent(struct input *input, size_t limit, size_t *size, GError **error) {
    while (!(*size = json_text_extent((tm_text){input->data, input->size})) && !input->ended)
        if (!input_more(input, limit, error))
            return false;
    *size = *size ? *size : input->size;
    return true;
}

static bool split_json_line(reader *self, struct raw_record *raw, GError **error) {
    struct input *input = &self->input;
    size_t end = 0;
    if (!skip_space(input, error) || !input_find_line_end(input, 0, &end, error))
        return false;
    if (input->size) {
        raw->line = input->line;
        raw->text = input_take_line(input, end);
    }
    return true;
}

static bool split_value(reader *self, struct raw_record *raw, GError **error) {
    struct input *input = &self->input;
    size_t size = 0;
    if (!skip_space(input, error) || !find_extent(input, LIMIT_ROW_BYTES, &size, error))
        return false;
    if (size) {
        *raw = (struct raw_record){{input->data, size}, input->line};
        input_skip(input, size);
    }
    return true;
}

/* Skips space and then, if it is next, `byte`. */
static bool skip_byte(struct input *input, char byte, bool *found, GError **error) {
    if (!skip_space(input, error))
        return false;
    *found = input->size && input->data[0] == byte;
    input_skip(input, *found);
    return skip_space(input, error);
}

static bool split_element(reader *self, struct raw_record *raw, GError **error) {
    struct json_file *file = self->state;
    struct input *input = &self->input;
    bool separated = true;
    if (!file->closed && ((file->taken++ && !skip_byte(input, ',', &separated, error)) ||
                          !skip_byte(input, ']', &file->closed, error)))
        return false;
    if (file->closed)
        return !input->size ||
               fail_at(input_place(input), error, "broken JSON: text follows the array's end");
    if (!input->size)
        return fail_at(input_place(input), error,
                       "broken JSON: the array never closes; is the file cut short?");
    if (!separated)
        return fail_at(input_place(input), error, "broken JSON: ',' or ']' expected");
    return split_value(self, raw, error);
}

static bool split_entry(reader *self, struct raw_record *raw, GError **error) {
    (void)error;
    struct json_file *file = self->state;
    if (file->taken < json_array_size(file->records))
        raw->line = ++file->taken;
    return true;
}

/* Where the file is a single object that holds many records, takes them from it. */
static bool open_document(reader *self, GError **error) {
    struct json_file *file = self->state;
    struct input *input = &self->input;
    size_t size = 0, next = 0;
    if (!find_extent(input, LIMIT_DOCUMENT_BYTES, &size, error) ||
        !input_find_other(input, size, SPACE, &next, error))
        return false;
    if (next < input->size)
        return true;
    g_autoptr(json_t) document =
        json_text_parse((tm_text){input->data, size}, input_place(input), error);
    if (!document || !document_records(document, &self->request, &file->records, error)) {
        if (document)
            g_prefix_error(error, "%s: ", input->name);
        return false;
    }
    if (file->records) {
        g_autofree char *name = g_strdup_printf("%s, entry", input->name);
        self->name = g_intern_string(name);
        file->split = split_entry;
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

static bool open_json(reader *self, GError **error) {
    struct input *input = &self->input;
    struct json_file *file = self->state = g_new0(struct json_file, 1);
    if (!skip_space(input, error))
        return false;
    tm_text head = head_of(self);
    size_t extent = json_text_extent(head);
    bool several = extent && after_space(head, extent).size;
    bool indented = is_indented(input, extent);
    bool broken = !extent && !indented && memchr(head.data, input->line_end, head.size);
    if (starts_with_one_of(head, "[") && (!several || indented)) {
        input_skip(input, 1);
        file->split = split_element;
        return true;
    }
    file->split = indented ? split_value : split_json_line;
    bool one_a_line = broken || (!indented && has_extension(self->request.path, ".jsonl"));
    return several || one_a_line || !starts_with_one_of(head, "{") || open_document(self, error);
}

static bool split_json(reader *self, struct raw_record *raw, GError **error) {
    return ((const struct json_file *)self->state)->split(self, raw, error);
}

static json_t *parse_json(const reader *self, const struct raw_record *raw, GError **error) {
    const struct json_file *file = self->state;
    if (file->records)
        return json_incref(json_array_get(file->records, raw->line - 1));
    return json_text_parse(raw->text, reader_place(self, raw), error);
}

static void free_json(void *state) {
    json_decref(((struct json_file *)state)->records);
    g_free(state);
}

const struct format json_format = {
    .name = "json",
    .extensions = {".json", ".jsonl", ".ndjson"},
    .recognise = recognise_json,
    .open = open_json,
    .split = split_json,
    .parse = parse_json,
    .free_state = free_json,
};
