#include "engine/labels.h"

#include "base/label.h"
#include "base/utf8.h"

#include <math.h>
#include <stdlib.h>

static bool add_key(tm_label_set *set, tm_text key, tm_error *error) {
    if (set->labels.count == set->limit)
        return tm_fail(error, TM_ERROR_INPUT,
                       "there are more than %zu %s; check that the field holds labels, not free "
                       "text, ids or measurements",
                       set->limit, set->noun);
    key.data = tm_arena_copy(&set->arena, key.data, key.size);
    if (!key.data || tm_dictionary_add(&set->keys, key, &set->arena) == TM_NO_ID)
        return tm_out_of_memory(error);
    tm_label *label = tm_array_extend(&set->labels, 1, sizeof *label);
    if (!label)
        return tm_out_of_memory(error);
    *label = (tm_label){key};
    return true;
}

/* A reference's spelling replaces a prediction's, so that where a batch ends changes no name. */
static void name_label(tm_label_set *set, uint32_t id, tm_text spelling, bool is_predicted,
                       tm_arena *scratch) {
    tm_label *label = (tm_label *)set->labels.data + id;
    if (label->name.data && (is_predicted || !label->is_named_by_prediction))
        return;
    tm_text name = tm_label_name(spelling, scratch);
    label->name = (tm_text){tm_arena_copy(&set->arena, name.data, name.size), name.size};
    label->is_named_by_prediction = is_predicted;
}

static uint32_t find_or_add(tm_label_set *set, tm_text spelling, bool is_predicted,
                            tm_arena *scratch, tm_error *error) {
    tm_text key = tm_label_key(spelling, scratch);
    uint32_t id = tm_dictionary_find(&set->keys, key);
    if (id == TM_NO_ID && add_key(set, key, error))
        id = set->keys.count - 1;
    if (id != TM_NO_ID)
        name_label(set, id, spelling, is_predicted, scratch);
    if (!scratch->failed && !set->arena.failed)
        return id;
    tm_out_of_memory(error);
    return TM_NO_ID;
}

uint32_t *tm_label_set_add(tm_label_set *set, tm_spelled spelled, tm_arena *scratch,
                           tm_error *error) {
    const tm_dictionary *spellings = spelled.spellings;
    uint32_t *known = tm_arena_alloc(scratch, spellings->count, sizeof *known);
    uint32_t *added = tm_arena_alloc(scratch, spelled.count, sizeof *added);
    if (scratch->failed) {
        tm_out_of_memory(error);
        return NULL;
    }
    for (size_t i = 0; i < spellings->count; i++)
        known[i] = TM_NO_ID;
    for (size_t i = 0; i < spelled.count; i++) {
        uint32_t *id = &known[spelled.ids[i]];
        if (*id == TM_NO_ID) {
            *id = find_or_add(set, spellings->texts[spelled.ids[i]], spelled.is_predicted, scratch,
                              error);
            if (*id == TM_NO_ID)
                return NULL;
        }
        added[i] = *id;
    }
    return added;
}

struct sortable {
    double number; /* infinite for a word */
    tm_label label;
    uint32_t id;
};

static int sortable_order(const void *left, const void *right) {
    const struct sortable *a = left;
    const struct sortable *b = right;
    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    return tm_text_order(a->label.key, b->label.key);
}

const uint32_t *tm_label_set_sort(tm_label_set *set) {
    size_t count = set->labels.count;
    tm_label *labels = set->labels.data;
    struct sortable *sorted = tm_arena_alloc(&set->arena, count, sizeof *sorted);
    uint32_t *new_ids = tm_arena_alloc(&set->arena, count, sizeof *new_ids);
    if (!sorted || !new_ids)
        return NULL;
    for (uint32_t id = 0; id < count; id++) {
        sorted[id] = (struct sortable){.label = labels[id], .id = id};
        if (!tm_text_number(labels[id].key, &sorted[id].number))
            sorted[id].number = INFINITY;
    }
    qsort(sorted, count, sizeof *sorted, sortable_order);
    for (uint32_t id = 0; id < count; id++) {
        labels[id] = sorted[id].label;
        new_ids[sorted[id].id] = id;
    }
    return new_ids;
}

void tm_label_set_release(tm_label_set *set) {
    tm_arena_release(&set->arena);
    free(set->labels.data);
}
