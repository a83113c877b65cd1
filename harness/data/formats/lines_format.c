/* One text a line. An empty line is an empty text, but no document. */
#include "data/formats/format.h"

struct lines {
    bool documents;   /* texts to be measured, which have no other file to keep in line with */
    size_t text_line; /* the blank lines before this one are known not to end the file */
};

static bool open_lines(row_file *self, GError **error) {
    (void)error;
    struct lines *lines = self->state = arena_new0(&self->memory, struct lines, 1);
    field_set texts = self->facts.request.wanted & (TM_ROLE(TM_TEXT) | TM_ROLE(TM_REFERENCE));
    lines->documents = self->facts.request.side == SIDE_ITEMS && texts == TM_ROLE(TM_TEXT);
    return true;
}

static bool cut_line(row_file *self, struct raw_record *raw, GError **error) {
    struct lines *lines = self->state;
    struct input *input = &self->input;
    size_t end = 0, text = 0;
    if (!input_find_line_end(input, &end, error))
        return false;
    if (!input->size)
        return true;
    /* A file of blank lines alone is still one empty text. */
    bool keeps_blank =
        !lines->documents && (self->beside || !self->taken || input->line < lines->text_line);
    if (g_ascii_isspace(input->data[0]) && !keeps_blank) {
        if (!input_find_text(input, 0, &text, error))
            return false;
        if (text == input->size)
            return true;
        lines->text_line = input->line + count_byte(input->data, text, input->line_end);
        if (lines->documents && !check_blank_rows(self, input->line, lines->text_line, error))
            return false;
        while (lines->documents && input->line < lines->text_line) {
            input_take_line(input, end);
            if (!input_find_line_end(input, &end, error))
                return false;
        }
    }
    raw->line = input->line;
    raw->text = input_take_line(input, end);
    return true;
}

static const value *parse_line(const row_file *self, const struct raw_record *raw, arena *memory,
                               GError **error) {
    if (!check_utf8(raw->text, (struct place){self->name, raw->line}, error))
        return NULL;
    return value_new_text(memory, raw->text.data, raw->text.size);
}

const struct format lines_format = {
    .name = "lines",
    .text_cells = true,
    .open = open_lines,
    .cut = cut_line,
    .parse = parse_line,
};
