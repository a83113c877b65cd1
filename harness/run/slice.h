/* The random part of a task's items that --sample takes, and what --limit's part may miss. */
#pragma once

#include "data/join/join.h"

/* Where items are read from: their set, or where they have none, a join with no limit. */
struct item_walk {
    items *set;
    join *files;
};

/*
 * Fills `order` (size_t) with every item's position, so that any leading part is a random slice in
 * which each group has its share, to about one item. It depends only on the ids and groups, so it
 * is the same for every model, and a larger slice holds a smaller one. Items of one pair stay
 * together, and then groups have no say.
 */
bool slice_draw(struct item_walk from, GArray *order, GError **error);

/* New: the first `size` positions of that order, ascending. */
GArray *slice_take(const GArray *order, size_t size);

/* Whether a slice holds this position, and if so how many come before it. */
bool slice_find(const GArray *slice, size_t position, size_t *place);

/* Whether there are no more items than this, so that a --limit or --sample of it takes them all. */
bool slice_is_whole(items *set, size_t size);

/* Warns when the first `limit` items are sorted by group and leave other groups out. It reads past
 * them only if they look sorted. */
void warn_of_narrow_limit(struct item_walk from, size_t limit, const char *task);
