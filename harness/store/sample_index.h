/* An index of a run's samples.jsonl: where each item's lines are, and how each sample ended. */
#pragma once

#include "store/line_file.h"

struct sample_item {
    size_t first, count; /* its lines */
    double score;        /* NaN when it has none */
};

typedef struct samples {
    line_file *file;
    const char *metric; /* that of the items' scores; NULL when no metric scores single items */
    GArray *items;      /* struct sample_item, in item order */
    GPtrArray *ids;     /* of the items */
    /* For each line: "passed"; else a status such as "truncated"; else the sandbox's verdict; else
     * "wrong"; or "scored" where scores are not a matter of right and wrong. */
    GPtrArray *outcomes;
    GStringChunk *texts; /* holds the strings above */
} samples;

/* Items are scored by `metric`, or by the run's first per-item score when that has none. */
samples *samples_read(const json_t *summary, const char *metric, GError **error);
void samples_free(samples *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(samples, samples_free)

/* Whether each item is one sample that scores 0 or 1, where 1 is the better. */
bool samples_are_pass_or_fail(const samples *self);

/* For such samples: turns their scores into the outcomes "passed" and "wrong". */
void samples_judge_by_scores(samples *self);

static inline const struct sample_item *samples_item(const samples *self, size_t index) {
    return &g_array_index(self->items, struct sample_item, index);
}

/* New: a line, with its `outcome` added, and without an `answer` that only trims the output. */
json_t *samples_get(const samples *self, size_t line, GError **error);

/* New: a cell of a line as text, NULs shown and a ranked list on one line; NULL when absent. */
char *sample_text(const json_t *cell);

/* New: the line's references, as a list. */
json_t *sample_references(const json_t *line);
