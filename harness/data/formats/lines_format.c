/* One text a line. An empty line is an empty text, but no document. */
#include "data/formats/format.h"

struct lines {
    size_t text_line; /* the blank lines before this one are known not to end the file */
};

static bool recognise_lines(const reader *self) {
    (void)self;
    return true;
}

static bool open_lines(reader *self, GError **error) {
    (void)error;
    self->state = g_new0(struct lines, 1);
    return true;
}

/* Sets *last to whether only blank lines are left. */
static bool look_past_blank_lines(reader *self, bool *last, GError **error) {
    struct lines *lines = self->state;
    struct input *input = &self->input;
    size_t text = 0;
    if (input->line < lines->text_line)
        return true;
    if (!input_find_other(input, 0, " \t\r\n", &text, error))
        return false;
    *last = text == input->size;
    if (!*last)
        lines->text_line = input->line + count_byte(input->data, text, input->line_end);
    return true;
}

static bool split_line(reader *self, struct raw_record *raw, GError **error) {
    struct input *input = &self->input;
    size_t end = 0;
    if (!input_find_line_end(input, 0, &end, error))
        return false;
    bool last = input->size == 0;
    if (!last && g_ascii_isspace(input->data[0]) && !self->padding &&
        !look_past_blank_lines(self, &last, error))
        return false;
    if (!last) {
        raw->line = input->line;
        raw->text = input_take_line(input, end);
    }
    return true;
}

/* Items that are texts to be measured have no file to keep in line with. */
static bool holds_documents(const reader *self) {
    return self->request.side == SIDE_ITEMS &&
           (self->request.wanted & (TM_ROLE(TM_TEXT) | TM_ROLE(TM_REFERENCE))) == TM_ROLE(TM_TEXT);
}

static bool is_blank(tm_text line) {
    while (line.size && g_ascii_isspace(line.data[line.size - 1]))
        line.size--;
    return line.size == 0;
}

static bool split_text(reader *self, struct raw_record *raw, GError **error) {
    for (size_t first = self->input.line; split_line(self, raw, error); raw->line = 0) {
        if (!raw->line || !holds_documents(self) || !is_blank(raw->text))
            return true;
        if (!check_blank_rows(self, first, raw->line, error))
            break;
    }
    return false;
}

static json_t *parse_line(const reader *self, const struct raw_record *raw, GError **error) {
    if (!check_utf8(raw->text, reader_place(self, raw), error))
        return NULL;
    return json_stringn_nocheck(raw->text.data, raw->text.size);
}

static bool pick_line(const reader *self, const struct raw_record *raw, const struct field_map *map,
                      field_set fields, json_t **cells, GError **error) {
    (void)map;
    g_autoptr(json_t) text = parse_line(self, raw, error);
    for (field_set rest = text ? fields : 0; rest; rest &= rest - 1)
        cells[first_field(rest)] = json_incref(text);
    return text != NULL;
}

const struct format lines_format = {
    .name = "lines",
    .text_cells = true,
    .recognise = recognise_lines,
    .open = open_lines,
    .split = split_text,
    .parse = parse_line,
    .pick = pick_line,
    .free_state = g_free,
};
