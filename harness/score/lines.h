/* The JSON Lines that scoring writes as it goes. `table` has a row for each item of the batch. */
#pragma once

#include "score/chunk.h"
#include "score/scoring.h"

/* New: --per-item's line for each item scored. */
GString *item_lines(const struct scoring_job *job, const struct chunk *chunk,
                    const tm_table *table);

/* New: a line of samples.jsonl for each row, scored or not. */
GString *sample_lines(const struct scoring_job *job, const struct chunk *chunk,
                      const tm_table *table);
