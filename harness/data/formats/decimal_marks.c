#include "data/formats/decimal_marks.h"

enum spelling {
    NO_NUMBER,   /* or one with no mark */
    WITH_COMMA,  /* -0,5 or 1.234,5 or 1,5E-07 */
    WITH_POINT,  /* 0.123 or 1.5 */
    WITH_GROUPS, /* 1.234 or 1.234.567 */
};

static size_t count_digits(const char *at, const char *end) {
    const char *start = at;
    while (at < end && g_ascii_isdigit(*at))
        at++;
    return (size_t)(at - start);
}

static bool is_fraction(const char *at, const char *end) {
    size_t digits = count_digits(at, end);
    at += digits;
    if (end - at > 2 && g_ascii_tolower(*at) == 'e' && (at[1] == '-' || at[1] == '+'))
        at += 2 + count_digits(at + 2, end);
    return digits && at == end;
}

static enum spelling spelling_of(const char *at, size_t size) {
    const char *end = at + size;
    at += at < end && *at == '-';
    const char *mark = at + count_digits(at, end), *after_groups = mark;
    if (mark == at || mark == end)
        return NO_NUMBER;
    while (mark - at <= 3 && *at != '0' && after_groups < end && *after_groups == '.' &&
           count_digits(after_groups + 1, end) == 3)
        after_groups += 4;
    if (after_groups == end)
        return WITH_GROUPS;
    if (*after_groups == ',' && is_fraction(after_groups + 1, end))
        return WITH_COMMA;
    return *mark == '.' && is_fraction(mark + 1, end) ? WITH_POINT : NO_NUMBER;
}

struct survey {
    guint8 *marks;
    size_t columns, column;
    guint8 all;
};

static void survey_cell(void *text, size_t size, void *context) {
    struct survey *survey = context;
    enum spelling spelling = size ? spelling_of(text, size) : NO_NUMBER;
    guint8 mark = spelling == WITH_COMMA ? MARK_COMMA : spelling == WITH_POINT ? MARK_POINT : 0;
    if (survey->column < survey->columns)
        survey->marks[survey->column] |= mark;
    survey->all |= mark;
    survey->column++;
}

guint8 *decimal_marks_find(tm_text head, const struct dialect *dialect, size_t columns) {
    struct survey survey = {g_new0(guint8, columns + 1), columns};
    for (size_t offset = 0, size = 0; offset < head.size; offset += size + 1) {
        tm_text row = {head.data + offset, head.size - offset};
        if (table_row_extent(row, dialect, &size) != QUOTING_SOUND)
            break;
        row.size = size - (size && row.data[size - 1] == '\r');
        survey.column = 0;
        table_row_cells(row, dialect, ROW_TEXT, survey_cell, &survey);
    }
    for (size_t i = 0; i < columns; i++)
        survey.marks[i] = survey.marks[i] ? survey.marks[i] : survey.all;
    return survey.marks;
}

bool decimal_respell(char *text, size_t *size, guint8 mark) {
    enum spelling spelling = spelling_of(text, *size);
    if (spelling == NO_NUMBER || spelling == WITH_POINT || mark == MARK_POINT)
        return true;
    if (spelling == WITH_GROUPS && mark != MARK_COMMA)
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < *size; i++)
        if (text[i] != '.')
            text[kept++] = (char)(text[i] == ',' ? '.' : text[i]);
    *size = kept;
    return true;
}
