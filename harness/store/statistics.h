/*
 * A system's per-item statistics under every metric, in the library's evaluators. Scoring fills
 * them, a run stores them, and any selection of the items can be scored again from them alone.
 *
 * An evaluator has one column for each role, so metrics that read different scorers need one each.
 * A meter is such an evaluator, with its settings.
 */
#pragma once

#include "base/json.h"

struct meter {
    json_t *settings;   /* as meter_settings gives them */
    GPtrArray *metrics; /* the library's names for its measures */
    tm_evaluator *evaluator;
};

struct measure {
    char *name;          /* as the user knows it: "rouge1", "polite", "unit:pass@4" */
    char *metric;        /* the library's name for it */
    size_t meter, index; /* its evaluator, and its place among that one's metrics */
    /* What another tool says of a figure of its own, or NULL: its `value`, `lower_is_better`, and
     * `whole` where the items' statistics do not make it up. It is among the meter's settings. */
    const json_t *stated;
};

/* Such a figure has no interval, no test and no score for an item. */
static inline bool measure_is_whole(const struct measure *self) {
    return json_is_true(json_object_get(self->stated, "whole"));
}

typedef struct statistics {
    GArray *meters;   /* struct meter */
    GArray *measures; /* struct measure; the first ranks */
    /* Where they are kept: the id of each item scored, and its group. `groups` is NULL until an
     * item has one. */
    GPtrArray *ids, *groups;
    GStringChunk *texts; /* holds those */
} statistics;

static inline const struct measure *statistics_measure(const statistics *self, size_t index) {
    return &g_array_index(self->measures, struct measure, index);
}

static inline const struct meter *statistics_meter(const statistics *self, size_t index) {
    return &g_array_index(self->meters, struct meter, index);
}

static inline tm_evaluator *statistics_evaluator(const statistics *self, size_t measure) {
    return statistics_meter(self, statistics_measure(self, measure)->meter)->evaluator;
}

/* A measure's statistics, where they were kept, with a row for each item. */
static inline const tm_table *statistics_table(const statistics *self, size_t measure) {
    return tm_evaluator_stats(statistics_evaluator(self, measure),
                              statistics_measure(self, measure)->index);
}

/* New: what a run stores of the library's settings. It borrows nothing. */
json_t *meter_settings(const tm_settings *settings);

/* Requests whose `settings` are the same pointer share a meter, unless they repeat a metric. */
struct measure_request {
    const char *name, *metric;
    json_t *settings;
};

/* No items yet. Meters come in the order of their first measures. With `keep`, each item's
 * statistics stay in memory. A failure of the library's is also copied to *problem, if given. */
statistics *statistics_new(const struct measure_request *requests, size_t count, bool keep,
                           size_t jobs, tm_error *problem, GError **error);
void statistics_free(statistics *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(statistics, statistics_free)

/* Notes the next item's id, and its group unless that is NULL. Both are copied. */
void statistics_name_item(statistics *self, const char *id, const char *group);

/* Items that were scored earlier. */
struct item_tables {
    const tm_table *tables;           /* one for each measure, with a row for each item */
    char *const *ids, *const *groups; /* either may be NULL */
};

/* Adds `count` of those items, from number `first`. */
bool statistics_add(statistics *self, struct item_tables from, size_t first, size_t count,
                    GError **error);

/* Ends the input of every meter. A second call does nothing. */
bool statistics_finish(statistics *self, GError **error);

/* Of finished statistics that were kept: the finished statistics of the items at these positions
 * (size_t), without their groups unless a metric averages those. */
statistics *statistics_select(const statistics *self, const GArray *positions, GError **error);

/* Of the same: each item's score by a measure, or NULL where its metric scores no single item. */
const double *statistics_item_scores(const statistics *self, size_t measure);

/* Whether some measure is a mean of groups, and so needs each item's group. */
bool statistics_average_groups(const statistics *self);

/* Whether lower values of a measure are the better. */
/* As `lower_is_better` is written: true, false, or null where neither direction is better. */
json_t *metric_prefers_lower(const tm_metric *metric);
json_t *measure_prefers_lower(const struct measure *self);

/* New: the user's name for a column of a meter's per-item scores, so that "judge_score" may be
 * "polite" and "rouge1_recall" "mine:rouge1_recall". */
char *statistics_column_name(const statistics *self, size_t meter, const char *column);

/* Sets the error, and its exit status, from the library's. Returns false. */
bool fail_metric(GError **error, const tm_error *problem);
