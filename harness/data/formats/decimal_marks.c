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

/* What the cells of a column show of it. */
struct column {
    guint8 marks;
    size_t numbers, texts;
    bool has_decimal; /* one that is nothing else, as 0,5 is and 1,2 is not */
};

static void observe(struct column *column, const value *cell) {
    enum spelling spelling = spelling_of(cell->text, cell->size);
    if (spelling == NO_NUMBER && strspn(cell->text, "-0123456789") < cell->size)
        column->texts++;
    else if (cell->size)
        column->numbers++;
    if (spelling == WITH_POINT)
        column->marks |= MARK_POINT;
    if (spelling == WITH_COMMA) {
        column->marks |= MARK_COMMA;
        column->has_decimal |= cell->text[*cell->text == '-'] == '0' || strpbrk(cell->text, ".eE");
    }
}

static bool is_of_texts(const struct column *column) {
    return column->texts > column->numbers;
}

struct decimal_marks decimal_marks_find(tm_text head, const struct table_style *style,
                                        size_t columns, const bool *paired, bool formulas,
                                        arena *memory) {
    g_auto(arena) scratch = {0};
    g_autofree struct column *seen = g_new0(struct column, columns + 1);
    for (size_t offset = 0, size = 0; offset < head.size; offset += size + 1) {
        tm_text rest = {head.data + offset, head.size - offset};
        if (table_row_extent(rest, style, &size) != QUOTING_SOUND)
            break;
        arena_empty(&scratch);
        value cells = table_row_texts((tm_text){rest.data, size}, style, &scratch);
        for (size_t i = 0; i < MIN(cells.size, columns); i++)
            observe(&seen[i], &cells.members[i]);
    }
    guint8 *with_texts = arena_new0(memory, guint8, columns + 1), all = 0;
    guint8 *with_numbers = arena_new0(memory, guint8, columns + 1);
    enum pair_reading pairs = PAIRS_PLAIN;
    for (size_t i = 0; i < columns; i++) {
        all |= is_of_texts(&seen[i]) ? 0 : seen[i].marks;
        if (paired[i] && pairs != PAIRS_AS_NUMBERS)
            pairs = is_of_texts(&seen[i]) ? PAIRS_AS_TEXTS : PAIRS_AS_NUMBERS;
    }
    for (size_t i = 0; i < columns; i++) {
        bool as_written =
            paired[i] ? formulas && (seen[i].texts || !seen[i].has_decimal) : is_of_texts(&seen[i]);
        with_numbers[i] = as_written ? MARK_POINT : seen[i].marks ? seen[i].marks : all;
        with_texts[i] = paired[i] && !formulas ? MARK_POINT : with_numbers[i];
    }
    return (struct decimal_marks){with_texts, with_numbers, pairs};
}

bool decimal_respell(value *cell, guint8 mark) {
    enum spelling spelling = spelling_of(cell->text, cell->size);
    if (spelling == NO_NUMBER || spelling == WITH_POINT || mark == MARK_POINT)
        return true;
    if (spelling == WITH_GROUPS && mark != MARK_COMMA)
        return false;
    char *out = (char *)cell->text;
    for (const char *at = cell->text; *at; at++)
        if (*at != '.')
            *out++ = (char)(*at == ',' ? '.' : *at);
    *out = '\0';
    cell->size = (guint32)(out - cell->text);
    return true;
}
