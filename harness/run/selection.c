#include "run/selection.h"

size_t selection_total(struct selection selection, const items *set) {
    return selection.limit ? MIN(selection.limit, items_count(set)) : items_count(set);
}

bool selection_has(struct selection selection, size_t item) {
    return (!selection.limit || item < selection.limit) &&
           (!selection.shards || item % selection.shards == selection.shard);
}

GArray *selection_items(struct selection selection, const items *set) {
    GArray *chosen = g_array_new(false, false, sizeof(size_t));
    for (size_t item = 0; item < items_count(set); item++)
        if (selection_has(selection, item))
            g_array_append_val(chosen, item);
    return chosen;
}
