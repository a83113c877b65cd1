/* Writing samples.jsonl and --per-item files, whose keys docs/results.md lists. Any thread. */
#pragma once

#include "store/sample.h"

/* One item's scores by name. A table has a row for each item, and `row` is this one's. */
struct item_scores {
    const tm_table *table; /* NULL when the item was left out */
    size_t row;
};

/* Whether the line will point at the log for a long text, so that it can be written only once
 * transcript.stored is known. */
bool sample_line_needs_log(const struct sample *self);

/* `prompt` is shown where the transcript has nothing sent, and may be NULL. `scorers` names the
 * sample's marks, and ends with NULL. */
void sample_line_append(GString *out, const struct sample *self, const value *prompt,
                        const char *const *scorers, struct item_scores scores, arena *memory);

/* --per-item's line for the item of this sample. With `as_given`, an id keeps its JSON type. */
void item_line_append(GString *out, const char *task, const char *model, const struct sample *self,
                      bool as_given, struct item_scores scores, arena *memory);
