/* What a scored chunk says of each of its samples in samples.jsonl. Any thread. */
#pragma once

#include "score/columns.h"
#include "store/statistics.h"

/* Under every meter, in the chunk's arena. */
struct chunk_scores {
    tm_table items;
    tm_table samples; /* of those chosen; empty unless an item has several */
};

/* Adds a copy of one meter's columns to those gathered, under the user's names. */
void gather_columns(const statistics *meters, size_t meter, const tm_table *table,
                    tm_table *gathered, arena *memory);

/* Says how math_match read the two answers, if it did. Of several references, it names the first.
 */
const char *explain_maths(const scheme *rules, struct marked *from, const struct sample *sample);

/* `passes_or_fails` says that the metric which ranks does. */
void append_sample_lines(GString *out, const scheme *rules, struct marked *from,
                         const struct scored_samples *chosen, const struct chunk_scores *scores,
                         bool passes_or_fails);
