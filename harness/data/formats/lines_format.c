/* One text a line, of which an empty line is an empty one. For perplexity, the file is one text. */
#include "data/formats/format.h"

struct lines {
    bool is_document; /* a text to be measured, each line in the context of those before it */
    size_t text_line; /* the blank lines before this one are known not to end the file */
};

static bool open_lines(row_file *self, GError **error) {
    (void)error;
    struct lines *lines = self->state = arena_new0(&self->memory, struct lines, 1);
    field_set texts = self->facts.request.wanted & (TM_ROLE(TM_TEXT) | TM_ROLE(TM_REFERENCE));
    lines->is_document = self->facts.request.side == SIDE_ITEMS && texts == TM_ROLE(TM_TEXT);
    return true;
}

static bool cut_document(row_file *self, struct raw_record *raw, GError **error) {
    struct input *input = &self->input;
    while (!input->ended && input->size <= LIMIT_ROW_BYTES)
        if (!input_more(input, LIMIT_ROW_BYTES, error))
            return false;
    if (input->size > LIMIT_ROW_BYTES)
        return bad_input(error,
                         "%s is one document, and longer than the limit of %d MB; give its parts "
                         "as JSON Lines, each in `text`",
                         self->name, LIMIT_ROW_BYTES >> 20);
    size_t text = 0;
    if (!input_find_text(input, 0, &text, error))
        return false;
    if (text < input->size) {
        raw->line = input->line;
        raw->text = (tm_text){input->data, input->size};
        input_skip(input, input->size);
    }
    return true;
}

static bool cut_line(row_file *self, struct raw_record *raw, GError **error) {
    struct lines *lines = self->state;
    struct input *input = &self->input;
    if (lines->is_document)
        return cut_document(self, raw, error);
    size_t end = 0, text = 0;
    if (!input_find_line_end(input, &end, error))
        return false;
    if (!input->size)
        return true;
    /* A file of blank lines alone is still one empty text. */
    bool keeps_blank = self->beside || !self->taken || input->line < lines->text_line;
    if (g_ascii_isspace(input->data[0]) && !keeps_blank) {
        if (!input_find_text(input, 0, &text, error))
            return false;
        if (text == input->size)
            return true;
        lines->text_line = input->line + count_byte(input->data, text, input->line_end);
    }
    raw->line = input->line;
    raw->text = input_take_line(input, end);
    return true;
}

/* A document scores the same whichever system saved it. */
static const value *with_plain_line_ends(tm_text text, arena *memory) {
    char *plain = arena_alloc(memory, text.size);
    size_t size = 0;
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] != '\r')
            plain[size++] = text.data[i];
        else if (i + 1 == text.size || text.data[i + 1] != '\n')
            plain[size++] = '\n';
    return value_new_text(memory, plain, size);
}

static const value *parse_line(const row_file *self, const struct raw_record *raw, arena *memory,
                               GError **error) {
    if (!check_utf8(raw->text, (struct place){self->name, raw->line}, error))
        return NULL;
    const struct lines *lines = self->state;
    if (lines->is_document && memchr(raw->text.data, '\r', raw->text.size))
        return with_plain_line_ends(raw->text, memory);
    return value_new_text(memory, raw->text.data, raw->text.size);
}

const struct format lines_format = {
    .name = "lines",
    .text_cells = true,
    .open = open_lines,
    .cut = cut_line,
    .parse = parse_line,
};
