/* Writing samples.jsonl and --per-item files, whose keys docs/stored-files.md lists, and the
 * answers of `assay grade`. Any thread. */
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

/* What a line says beside the sample itself. */
struct sample_notes {
    const value *prompt;        /* shown where the transcript has nothing sent; may be NULL */
    const char *const *scorers; /* names the sample's marks, and ends with NULL */
    struct item_scores item;
    struct item_scores own; /* the sample's, where items have several; else with no table */
    bool passes_or_fails;   /* the first of its own scores is a verdict */
    const char *detail;     /* for a sample whose first scorer gives none; may be NULL */
    const value *turns;     /* from transcript_turns, where there are several replies; else NULL */
    const value *ranked_part; /* what the first metric reads of a mark's parts; may be NULL */
};

void sample_line_append(GString *out, const struct sample *self, const struct sample_notes *notes,
                        arena *memory);

/* Adds a mark to the JSON object that is open at the end of `out`. */
void mark_append_members(GString *out, const struct mark *mark);

/* --per-item's line for the item of this sample. With `as_given`, an id keeps its JSON type. */
void item_line_append(GString *out, const char *task, const char *model, const struct sample *self,
                      bool as_given, struct item_scores scores, arena *memory);

/* `assay grade`'s line for a sample that was scored, or for one that was not. `id` is as it was
 * given, and may be NULL in the second. `why` is the mark to show, or NULL for the scores alone. */
void grade_line_append(GString *out, const value *id, const struct sample *self,
                       const struct mark *why, struct item_scores scores, double reward);
void grade_error_append(GString *out, const value *id, const char *message);
