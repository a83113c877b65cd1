/* Which items a run covers. */
#pragma once

#include "data/items.h"

/* The first `limit` (0: all), and of those every `shards`th. */
struct selection {
    size_t limit, shard, shards;
};

size_t selection_total(struct selection selection, const items *set); /* over all shards */
bool selection_has(struct selection selection, size_t item);
GArray *selection_items(struct selection selection, const items *set); /* new; of size_t */
