/* The items that the report's browser holds for one board. */
#pragma once

#include "store/sample_index.h"

/* The samples of a board's runs, which hold the same items in one order. */
struct board_samples {
    sample_index **runs; /* one for each entry; NULL where it cannot be read */
    size_t count;
    sample_index *first; /* that is not NULL; its score is the board's */
    GError *error; /* set by select_items when a line cannot be read, which then has no texts */
};

/*
 * New: [{id, prompt, references, outputs: [{score, count, samples}]}] in item order, with an
 * element of `outputs` for each run. A prompt is a text or a list of {role, content}, and a sample
 * has one only where it is not the item's. When not all items fit in `budget` bytes, they are taken
 * in turn from those where the runs differ most, those where they do worst, and an even spread.
 */
json_t *select_items(struct board_samples *board, size_t budget);
