#include "views/card/protocol_table.h"

#include "views/board/protocol.h"

enum { MODELS = 1, SAMPLING = 3, DATA = 5 }; /* columns */

json_t *protocol_table_new(void) {
    return json_pack("[[ssssss]]", "Task", "Models", "Asked", "Sampling", "Graded", "Data");
}

static const char *text_or_blank(const json_t *entry, const char *path) {
    return json_text_at(entry, path) ? json_text_at(entry, path) : "";
}

size_t protocol_table_add(json_t *table, const json_t *board, const char *label,
                          bool has_namesake) {
    g_autoptr(json_t) ways = json_object();
    g_autofree char *digests = has_namesake ? board_digests(board) : NULL;
    const char *data = json_string_value(board_protocol(board, "data")), *key;
    size_t i;
    json_t *entry, *line;
    json_array_foreach (json_at(board, "entries"), i, entry) {
        g_autoptr(json_t) own = json_pack(
            "[ss sss s++]", label, "", text_or_blank(entry, "protocol.asked"),
            text_or_blank(entry, "protocol.sampling"), text_or_blank(entry, "protocol.graded"),
            data ? data : "", data && digests ? "; " : "", digests ? digests : "");
        g_autofree char *way = json_to_text(own);
        json_object_update_missing_new(ways, json_pack("{sO}", way, own));
        line = json_object_get(ways, way);
        const char *others = json_string_value(json_array_get(line, MODELS));
        json_array_set_new(
            line, MODELS,
            json_sprintf("%s%s%s", others, *others ? ", " : "", json_text_at(entry, "model")));
    }
    json_object_foreach (ways, key, line) {
        if (json_object_size(ways) == 1)
            json_array_set_new(line, MODELS, json_string("all"));
        json_array_append(table, line);
    }
    return json_object_size(ways);
}

static void drop_column_of(json_t *table, size_t column, const char *filler) {
    for (size_t i = 1; i < json_array_size(table); i++)
        if (!g_str_equal(json_string_value(json_array_get(json_array_get(table, i), column)),
                         filler))
            return;
    for (size_t i = 0; i < json_array_size(table); i++)
        json_array_remove(json_array_get(table, i), column);
}

void protocol_table_trim(json_t *table) {
    drop_column_of(table, DATA, "");
    drop_column_of(table, SAMPLING, "");
    drop_column_of(table, MODELS, "all");
}
