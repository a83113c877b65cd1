/*
 * The evaluator's parts. Input is cut into chunks. Any thread measures a chunk (measure.c); chunks
 * are then committed to the running totals in input order (commit.c), and finish.c turns the
 * totals into a result.
 */
#pragma once

#include "engine/passages.h"
#include "engine/store.h"
#include "stats/moments.h"
#include "stats/strata.h"

/* One metric that was asked for. */
typedef struct {
    tm_instance metric;
    struct tm_team *team;
    bool averages_groups; /* its name starts with TM_GROUP_MEAN */

    /* Of an additive metric. */
    tm_moments *moments;
    tm_array group_moments;
    tm_array *columns;       /* with keep_stats, one for each statistic */
    tm_documents *documents; /* of a language model's loss, while the items are few; else NULL */

    /* Set by finishing. All but the first two need keep_stats. */
    const char *signature;
    tm_stratum *strata; /* of a mean of groups, in the order of their names */
    double trials;      /* as in tm_estimate; 0 where the value rests on all the items */
    bool is_binary;     /* each trial scores 0 or 1, and is the same for any system */
    /* For each item, as in tm_moments_deviation. In a mean of groups they are
     * from the value of the item's own group. */
    double *deviations;
    tm_table stats;
} tm_scorer;

/* The metrics of one family that were asked for. */
typedef struct tm_team {
    const tm_family *family;
    size_t *members; /* indices of scorers */
    size_t count;
    tm_store *store; /* of a pooled family */
} tm_team;

/* Measured items. */
typedef struct {
    tm_arena arena;
    size_t items;
    double **stats; /* for each additive scorer, a row for each item */
    size_t rows;
    double **marks; /* for each scorer, each row's own score; NULL unless an item has several */
    tm_entries *entries; /* for each pooled team, with a row for each item */
    tm_cut *cuts; /* for each item, where they are few and have log-probabilities; else NULL */
    unsigned *variants; /* for each team, as in tm_slice */
    const uint32_t *groups;
    tm_dictionary group_spellings;
    tm_error error;
} tm_chunk;

/* Items or records, sorted by group. */
typedef struct {
    size_t *records;
    size_t *ends;
} tm_by_group;

/* Callers get the first, and tm_sample_scores finds the second from it. */
typedef struct {
    tm_table items, samples;
} tm_score_tables;

struct tm_evaluator {
    tm_arena arena; /* holds the evaluator itself, and its results */
    tm_settings settings;
    tm_roles reads;
    tm_scorer *scorers;
    size_t scorer_count;
    tm_team *teams;
    size_t team_count;

    bool must_choose; /* some family has yet to pick its variant */
    bool is_closed;   /* by finishing, or by a failure */
    void **scratch;   /* the calling thread's, for each team */
    tm_chunk chunk;   /* for input that needs no other thread */

    size_t items;
    tm_label_set groups;
    tm_array group_sizes;
    bool averages_groups; /* some scorer does */
    /* Then with keep_stats: each item's group, and once finished the items of each. */
    tm_array item_groups;
    tm_by_group members;
    const uint32_t *group_order; /* once finished: the groups, in the order of their names */

    const tm_result *result;
    tm_score_tables scores; /* of all items, or before finishing of the latest one */
};

static inline bool tm_is_pooled(const tm_scorer *scorer) {
    return scorer->team->store;
}

/* What a metric's family measures for it: its marker, or else itself. */
static inline tm_instance tm_measured_metric(const tm_instance *metric) {
    tm_instance measured = metric->marker ? *metric->marker : *metric;
    measured.variant = metric->variant;
    return measured;
}

/* evaluator.c */
bool tm_check_open(const tm_evaluator *evaluator, tm_error *error);
void tm_free_scratch(const tm_evaluator *evaluator, void **scratch);

/* measure.c. Faults go to chunk->error. */
bool tm_chunk_begin(const tm_evaluator *evaluator, tm_chunk *chunk, size_t items);
bool tm_chunk_measure(tm_evaluator *evaluator, tm_chunk *chunk, const tm_batch *batch,
                      size_t first_item, size_t items, void **scratch);

/* commit.c */
bool tm_chunk_commit(tm_evaluator *evaluator, tm_chunk *chunk);
/* Commits evaluator->chunk if it was measured, and passes on its fault if it has one. */
bool tm_commit_own_chunk(tm_evaluator *evaluator, bool is_measured, tm_error *error);
tm_moments *tm_group_moments(const tm_scorer *scorer, size_t group);

/* items.c. The scores of a chunk, or with NULL those of all items, in `arena`. */
bool tm_score_items(const tm_evaluator *evaluator, const tm_chunk *chunk, tm_arena *arena,
                    tm_score_tables *tables);
const double *tm_kept_row(const tm_scorer *scorer, size_t item, double row[TM_MAX_WIDTH]);
void tm_put_distribution(tm_branch *map, const tm_table *item_scores, const tm_instance *metric);

/* stored.c. Fills each scorer's `stats`; false when out of memory. */
bool tm_tabulate_stats(tm_evaluator *evaluator);
