/* Edit distances of long sequences, for distance.c. */
#pragma once

#include "text/workspace.h"

typedef struct {
    tm_edits edits;
    tm_sequence rows, columns;
    size_t alphabet;
} tm_distance_table;

/* There must be a column, and no fewer rows than columns. */
bool tm_striped_distance(tm_workspace *workspace, const tm_distance_table *table, size_t *distance);
