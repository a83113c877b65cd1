#include "data/row.h"

#include <string.h>

const char *field_name(int field) {
    switch (field) {
    case FIELD_ID:
        return "id";
    case FIELD_FINISH_REASON:
        return "finish_reason";
    case FIELD_ERROR:
        return "error";
    default:
        return tm_role_name((tm_role)field);
    }
}

bool fail_at(struct place place, GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return bad_input(error, "%s:%zu: %s", place.path, place.line, cause);
}

void row_clear(struct row *row) {
    for (int field = 0; field < FIELD_COUNT; field++) {
        json_decref(row->cells[field]);
        row->cells[field] = NULL;
    }
}

static void clear_element(void *row) {
    row_clear(row);
}

GArray *rows_new(void) {
    GArray *rows = g_array_new(false, false, sizeof(struct row));
    g_array_set_clear_func(rows, clear_element);
    return rows;
}

struct row *rows_extend(GArray *rows, size_t count) {
    g_array_set_size(rows, rows->len + (guint)count);
    return memset(&g_array_index(rows, struct row, rows->len - count), 0,
                  count * sizeof(struct row));
}

struct row *rows_add(GArray *rows, struct place place) {
    struct row *row = rows_extend(rows, 1);
    row->output_place = row->item_place = place;
    return row;
}
