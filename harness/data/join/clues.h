/* What two files show, beside their ids, of which rows belong together. */
#pragma once

#include "data/fingerprint.h"
#include "data/items.h"

enum { MOST_CLUES = 32 };

/* A field of a partner that may say the same as one of the items. Only their values can tell. */
struct clue {
    const char *key;      /* or a path, for value_at */
    const char *item_key; /* NULL: the item's position, counted from `base` */
    size_t base;
    /* It is the items' reference. Outputs may hold the model's own answer under that name, so it
     * can show that rows are out of order, but never alone which item a row is for. */
    bool is_reference;
    bool by_chance; /* nothing ties the two fields but a short text that both hold */
};

/* Whether it may tell which item a row is for, and not only that rows are out of order. */
static inline bool clue_can_match(const struct clue *self) {
    return self->item_key && !self->is_reference;
}

/* A partner's clues. */
struct clues {
    struct clue list[MOST_CLUES];
    size_t count;
};

/* By their names, and unless both files have ids, by the texts in their first rows too. Fields must
 * have been chosen in both. It reads the files, so call it between passes. */
bool clues_find(row_file *partner, items *set, struct clues *found, GError **error);

fingerprint clue_of_item(const struct clue *self, const struct item *item, arena *memory);

/* How a clue's values compare, over rows and the items that they are given to, in any order. */
struct tally {
    size_t compared, differing;
    guint64 balance; /* 0 when the rows' values are the items' own, in whatever order */
};

/* A row without a value says nothing. */
static inline void tally_add(struct tally *self, fingerprint of_row, fingerprint of_item) {
    self->compared += of_row != 0;
    if (of_row && of_row != of_item) {
        self->differing++;
        self->balance += fingerprint_mix(of_row) - fingerprint_mix(of_item);
    }
}

static inline bool tally_is_reordering(const struct tally *self) {
    return self->differing && !self->balance;
}

/* An id's last number, and a fingerprint of the rest, which is 0 where it has no short number. */
struct id_parts {
    fingerprint stem;
    size_t number;
    bool is_number; /* there is no rest */
};

struct id_parts id_split(const char *id);

/* The numbers of distinct ids that have one stem, such as q0, q1, q2. Zeroed, it is empty. */
struct id_series {
    size_t count, lowest, highest;
};

static inline void id_series_add(struct id_series *self, size_t number) {
    self->lowest = self->count++ ? MIN(self->lowest, number) : number;
    self->highest = MAX(self->highest, number);
}

/* Whether there are so few gaps that the numbers must count something. Numbers far apart are as
 * opaque as any other id, since data sets often list theirs in no order. */
static inline bool id_series_is_counting(const struct id_series *self) {
    return self->highest - self->lowest + 3 <= 2 * self->count;
}
