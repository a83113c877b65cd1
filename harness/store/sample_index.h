/* An index of a run's samples.jsonl: where each item's lines are, and how each sample ended. */
#pragma once

#include "base/value.h"
#include "store/summary.h"

/* The newest format of a line of samples.jsonl or of a log. Earlier ones are read too. */
enum { NEWEST_LINE_FORMAT = 2 };

struct indexed_item {
    size_t first, count; /* its samples */
    double score;        /* NaN when it has none */
};

struct indexed_sample {
    size_t offset;
    /* Interned: "passed"; else a status such as "truncated"; else the sandbox's verdict; else
     * "wrong"; or "scored" where scores are not a matter of right and wrong. */
    const char *outcome;
};

typedef struct sample_index {
    const summary *run;
    const struct score *score; /* that of the items; NULL when no metric scores single items */
    GArray *items;             /* struct indexed_item, in item order */
    GArray *samples;           /* struct indexed_sample */
    struct line_file *file, *log;
} sample_index;

/*
 * Borrows the summary. Items are scored by `wanted`, one of its scores, or by the first that scores
 * single items where that does not. Unless `ids` is NULL or empty, only the items with those ids
 * are indexed, which is far quicker; an id that no item has is an error.
 */
sample_index *sample_index_read(const summary *run, const struct score *wanted,
                                const GPtrArray *ids, GError **error);
void sample_index_free(sample_index *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sample_index, sample_index_free)

static inline const struct indexed_item *sample_index_item(const sample_index *self, size_t item) {
    return &g_array_index(self->items, struct indexed_item, item);
}

static inline const char *sample_index_outcome(const sample_index *self, size_t sample) {
    return g_array_index(self->samples, struct indexed_sample, sample).outcome;
}

/* An item's group as its line spells it, in the arena; NULL if it has none. */
const char *sample_index_group(const sample_index *self, const struct indexed_item *item,
                               arena *memory);

/* Whether each item of the run is one sample that scores 0 or 1, where 1 is the better. */
bool sample_index_is_pass_or_fail(const sample_index *self);

/* For such a run: turns its scores into the outcomes "passed" and "wrong". */
void sample_index_judge_by_scores(sample_index *self);

/* A sample's line, with its `outcome` and with all that it leaves to the log of outputs: `output`,
 * `prompt`, the other things that were sent, `reasoning` and `tool_calls`. */
const value *sample_index_line(sample_index *self, size_t sample, arena *memory, GError **error);
