#include "views/table.h"

#include "base/terminal.h"

char *format_cell(const json_t *cell) {
    if (json_text_at(cell, "text"))
        return g_strdup(json_text_at(cell, "text"));
    if (json_is_string(cell) || json_is_integer(cell))
        return json_to_text(cell);
    return json_is_array(cell) ? format_interval(cell) : format_score(number_or_nan(cell));
}

void table_print(const json_t *table, const char *alignment) {
    const size_t width = json_array_size(json_array_get(table, 0));
    g_autofree char *sides = g_strnfill(width, 'r');
    for (size_t i = 0; i < width && alignment[i]; i++)
        sides[i] = alignment[i];
    g_autoptr(text_table) aligned = text_table_new(sides);
    for (size_t i = 0; i < json_array_size(table) * width; i++) {
        g_autofree char *text =
            format_cell(json_array_get(json_array_get(table, i / width), i % width));
        text_table_add(aligned, "%s", text);
    }
    text_table_print(aligned);
}
