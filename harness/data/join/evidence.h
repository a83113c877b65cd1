/* How the values of one clue, or of several together, compare between records and items. */
#pragma once

#include "data/join/clues.h"
#include "data/record_store.h"

#define NO_ITEM NO_RECORD

struct evidence {
    const struct clue *clue; /* NULL for several together */

    /* The items' values. */
    const fingerprint *of_items;
    bool unique;    /* each item has a value of its own */
    bool varied;    /* most do */
    bool numbering; /* and they count the items, as any file's row numbers would */
    bool sorted;    /* of a numbering: it goes up from item to item */

    /* The records' values. */
    guint32 *found; /* for each record, the first item with its value, or NO_ITEM */
    size_t reached; /* the number of different items among those */
    bool all_found;
    bool ascending;   /* no record's item comes before that of the record above */
    bool counts_rows; /* they go up by one, as the file's own row numbers would */
    /* They are numbers or short texts, repeated, and far from all items have one. A run's or a
     * batch's number looks so, and equals some item's by chance. */
    bool scant;
};

/* The records' values are `stride` apart. */
struct evidence evidence_weigh(const struct clue *clue, const fingerprint *of_items,
                               size_t item_count, const fingerprint *of_records,
                               size_t record_count, size_t stride, arena *memory);

/* Whether it tells which item each record is for. */
static inline bool evidence_identifies(const struct evidence *self) {
    return self->unique && self->all_found && !self->scant &&
           (!self->clue || clue_can_match(self->clue));
}
