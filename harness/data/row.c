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

static bool locate(struct place place, GError **error) {
    if (place.path)
        g_prefix_error(error, "%s:%zu: ", place.path, place.line);
    return false;
}

bool fail_at(struct place place, GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fail_with(error, STATUS_BAD_INPUT, format, arguments);
    va_end(arguments);
    return locate(place, error);
}

bool row_locate(const struct row *row, tm_role role, GError **error) {
    bool in_item = row->item_place.path && (TM_ROLE(role) & ITEM_FIELDS || !row->output_place.path);
    return locate(in_item ? row->item_place : row->output_place, error);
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
