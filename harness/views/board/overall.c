#include "base/task_names.h"
#include "store/summary.h"
#include "views/board/board.h"

#include <math.h>

bool share_a_weight(const json_t *board, const json_t *other) {
    return board == other ||
           (are_variants(json_text_at(board, "task"), json_text_at(other, "task")) &&
            json_equal(json_at(board, "setup.items"), json_at(other, "setup.items")));
}

double board_weight(const json_t *board, const json_t *boards) {
    size_t sharers = 0;
    for (size_t i = 0; i < json_array_size(boards); i++)
        sharers += share_a_weight(board, json_array_get(boards, i));
    return 1 / (double)sharers;
}

/* On how many boards a model's entry names the rival in the list under `key`. */
static size_t boards_naming(const json_t *entries, const char *key, const json_t *rival) {
    const json_t *name = json_at(rival, "0.model");
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(entries); i++)
        count += json_list_has(json_object_get(json_array_get(entries, i), key), name);
    return count;
}

/* A model loses a place to each rival that beats it, and half a place to each that it cannot be
 * told from. */
static double rank_among(json_t *models, const json_t *entry) {
    double rank = 1;
    const char *name;
    const json_t *rival;
    json_object_foreach (models, name, rival) {
        const json_t *model = json_at(rival, "0.model");
        if (json_list_has(json_at(entry, "beaten_by"), model))
            rank += 1;
        else if (json_list_has(json_at(entry, "tied_with"), model) ||
                 json_list_has(json_at(entry, "untested_with"), model))
            rank += 0.5;
    }
    return rank;
}

/* There is an entry and a weight for each board. */
static json_t *overall_entry(json_t *models, const char *model, const json_t *entries,
                             const double *weights) {
    const size_t boards = json_array_size(entries);
    json_t *values = json_array(), *ties = json_array(), *untested = json_array();
    double ranks = 0, tasks = 0;
    for (size_t i = 0; i < boards; i++) {
        json_array_append(values, json_at(json_array_get(entries, i), "value"));
        ranks += weights[i] * rank_among(models, json_array_get(entries, i));
        tasks += weights[i];
    }
    const char *name;
    const json_t *rival;
    json_object_foreach (models, name, rival) {
        const size_t tied = boards_naming(entries, "tied_with", rival);
        const size_t level = tied + boards_naming(entries, "untested_with", rival);
        if (level == boards)
            json_array_append_new(tied == boards ? ties : untested, json_string(name));
    }
    return json_pack("{sn ss sf so so so}", "rank", "model", model, "mean_rank", ranks / tasks,
                     "values", values, "tied_with", ties, "untested_with", untested);
}

/* To compare by. Thirds that are added in another order must still come out equal. */
static double mean_rank(const json_t *entry) {
    return round(1e9 * json_number_value(json_object_get(entry, "mean_rank")));
}

/* Whether any of the rows from `first` on beats this one on some task, and loses to it on none. */
static bool is_outdone(const json_t *models, const json_t *row, const json_t *rows, size_t first) {
    const json_t *own = json_object_get(models, json_text_at(row, "model"));
    for (size_t i = first; i < json_array_size(rows); i++) {
        const json_t *rival =
            json_object_get(models, json_text_at(json_array_get(rows, i), "model"));
        if (boards_naming(own, "beaten_by", rival) && !boards_naming(rival, "beaten_by", own))
            return true;
    }
    return false;
}

/* New: the rows with their ranks. They are taken from `waiting`, which is in order of mean rank.
 * Results against third models can lift a row above one that outdoes it, so such a row waits. Where
 * all that wait are outdone, in a circle, the mean rank decides. */
static json_t *rank_rows(const json_t *models, json_t *waiting) {
    json_t *rows = json_array();
    for (size_t first_level = 0; json_array_size(waiting) > 0;) {
        size_t next = 0;
        while (next < json_array_size(waiting) &&
               is_outdone(models, json_array_get(waiting, next), waiting, 0))
            next++;
        next %= json_array_size(waiting);
        json_t *row = json_array_get(waiting, next);
        if (mean_rank(row) != mean_rank(json_array_get(rows, first_level)) ||
            is_outdone(models, row, rows, first_level))
            first_level = json_array_size(rows);
        json_object_set_new(row, "rank", json_integer((json_int_t)first_level + 1));
        json_array_append(rows, row);
        json_array_remove(waiting, next);
    }
    return rows;
}

json_t *overall_rank(const json_t *boards) {
    g_autoptr(json_t) used = json_array();
    g_autoptr(json_t) positions = json_array();
    g_autoptr(json_t) models = json_object(); /* each to the list of its ranked entries */
    json_t *board, *entry, *entries, *row;
    size_t i, k;
    json_array_foreach (boards, i, board) {
        if (json_list_find(used, "task", json_text_at(board, "task")) ||
            g_strcmp0(json_text_at(board, "metric"), HAS_TEXT) == 0 ||
            json_is_null(json_at(board, "lower_is_better")))
            continue;
        json_array_append(used, board);
        json_array_append_new(positions, json_integer((json_int_t)i));
        json_array_foreach (json_at(board, "entries"), k, entry) {
            if (json_array_size(used) == 1)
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

    g_autofree double *weights = g_new(double, json_array_size(used));
    json_array_foreach (used, i, board)
        weights[i] = board_weight(board, used);
    g_autoptr(json_t) rows = json_array();
    json_object_foreach (models, model, entries) {
        row = overall_entry(models, model, entries, weights);
        size_t place = json_array_size(rows);
        while (place > 0 && mean_rank(json_array_get(rows, place - 1)) > mean_rank(row))
            place--;
        json_array_insert_new(rows, place, row);
    }
    return json_pack("{sO so}", "boards", positions, "entries", rank_rows(models, rows));
}
