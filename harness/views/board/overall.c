#include "views/board/board.h"

/* The sum over boards of 1 where the rival is ahead, and a half where the two are level. */
static double places_lost(const json_t *entries, const json_t *rival) {
    double lost = 0;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_int_t own = json_integer_value(json_at(json_array_get(entries, i), "rank"));
        const json_int_t other = json_integer_value(json_at(json_array_get(rival, i), "rank"));
        lost += other == own ? 0.5 : other < own;
    }
    return lost;
}

static bool tied_everywhere(const json_t *entries, const json_t *rival_name) {
    for (size_t i = 0; i < json_array_size(entries); i++)
        if (!json_list_has(json_at(json_array_get(entries, i), "tied_with"), rival_name))
            return false;
    return true;
}

static json_t *overall_entry(json_t *models, const char *model, const json_t *entries) {
    json_t *values = json_array(), *ties = json_array();
    for (size_t i = 0; i < json_array_size(entries); i++)
        json_array_append(values, json_at(json_array_get(entries, i), "value"));
    double lost = 0;
    const char *name;
    const json_t *rival;
    json_object_foreach (models, name, rival) {
        if (rival != entries)
            lost += places_lost(entries, rival);
        if (tied_everywhere(entries, json_at(rival, "0.model")))
            json_array_append_new(ties, json_string(name));
    }
    return json_pack("{sn ss sf so so}", "rank", "model", model, "mean_rank",
                     1 + lost / (double)json_array_size(entries), "values", values, "tied_with",
                     ties);
}

static double mean_rank(const json_t *entry) {
    return json_number_value(json_object_get(entry, "mean_rank"));
}

json_t *overall_rank(const json_t *boards) {
    g_autoptr(json_t) used = json_array();
    g_autoptr(json_t) positions = json_array();
    g_autoptr(json_t) models = json_object(); /* each to the list of its ranked entries */
    json_t *board, *entry, *entries, *row;
    size_t i, k;
    json_array_foreach (boards, i, board) {
        if (json_list_find(used, "task", json_text_at(board, "task")))
            continue;
        json_array_append(used, board);
        json_array_append_new(positions, json_integer((json_int_t)i));
        json_array_foreach (json_at(board, "entries"), k, entry) {
            if (i == 0)
                json_object_set_new(models, json_text_at(entry, "model"), json_array());
            if (json_is_integer(json_at(entry, "rank")))
                json_array_append(json_object_get(models, json_text_at(entry, "model")), entry);
        }
    }
    const char *model;
    void *next;
    json_object_foreach_safe (models, next, model, entries)
        if (json_array_size(entries) < json_array_size(used))
            json_object_del(models, model);
    if (json_array_size(used) < 2 || json_object_size(models) == 0)
        return NULL;

    json_t *rows = json_array();
    json_object_foreach (models, model, entries) {
        row = overall_entry(models, model, entries);
        size_t place = json_array_size(rows);
        while (place > 0 && mean_rank(json_array_get(rows, place - 1)) > mean_rank(row))
            place--;
        json_array_insert_new(rows, place, row);
    }
    size_t first_level = 0;
    json_array_foreach (rows, i, row) {
        if (mean_rank(row) != mean_rank(json_array_get(rows, first_level)))
            first_level = i;
        json_object_set_new(row, "rank", json_integer((json_int_t)first_level + 1));
    }
    return json_pack("{sO so}", "boards", positions, "entries", rows);
}
