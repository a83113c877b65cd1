/* The items that the report's browser holds for one board. */
#pragma once

#include "store/sample_index.h"

/* The samples of a board's runs, which hold the same items in one order. */
struct board_samples {
    samples **runs; /* one for each entry; NULL where it cannot be read */
    size_t count;
    const samples *first; /* that is not NULL; its metric is the board's */
};

/*
 * New: [{id, prompt, references, outputs: [{score, count, samples}]}] in item order, with an
 * element of `outputs` for each run. When not all items fit in `budget` bytes, they are taken in
 * turn from those where the runs differ most, those where they do worst, and an even spread.
 */
json_t *select_items(const struct board_samples *board, size_t budget);
