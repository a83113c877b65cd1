/* The distinct labels of a whole input: its groups, classes or cohorts. */
#pragma once

#include "pool.h"

typedef struct {
    const char *noun; /* for the message when there are more than `limit` */
    size_t limit;
    tm_arena arena;
    tm_dictionary keys;
    tm_array labels; /* of tm_label, by id */
} tm_label_set;

/* A column of ids in a chunk's own dictionary. */
typedef struct {
    const tm_dictionary *spellings;
    const uint32_t *ids;
    size_t count;
    bool is_predicted;
} tm_spelled;

/* The column's ids in the set, in `scratch`; NULL on failure. */
uint32_t *tm_label_set_add(tm_label_set *set, tm_spelled spelled, tm_arena *scratch,
                           tm_error *error);

/* Sorts `labels`, numbers first and by value, so that no order depends on that of the input.
 * Returns the new id for each old one, or NULL when out of memory. The set takes no more. */
const uint32_t *tm_label_set_sort(tm_label_set *set);

void tm_label_set_release(tm_label_set *set);
