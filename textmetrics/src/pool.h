/*
 * Pooled metrics: those that are keyed by class, or that need all rows at once. Their family turns
 * rows into entries, which the evaluator keeps. At the end each metric estimates its value from
 * the pool of all entries, and again from each group's.
 *
 * Entries that have only labels are tallied, so their memory stays flat. Every sample counts once,
 * and the standard error allows for the samples that share an item.
 */
#pragma once

#include "metric.h"

/* An entry's labels. The first two name classes; a cohort is a group or a pair. */
enum { TM_ACTUAL, TM_PREDICTED, TM_COHORT, TM_LABEL_KINDS };

#define TM_LABEL(kind) (1U << (kind))
#define TM_ANY_WIDTH SIZE_MAX

/* The entries of a slice, in its arena. */
typedef struct {
    size_t size;
    const size_t *starts; /* row r has the entries from starts[r]; NULL for one in each row */
    const uint32_t *labels[TM_LABEL_KINDS]; /* ids in `spellings`, or NULL */
    tm_dictionary spellings;
    const double *numbers; /* `width` for each entry */
    size_t width;
    /* Set by the evaluator once it has merged like entries: the items that each stands for, and the
     * first of them. */
    const uint32_t *counts, *first_items;
} tm_entries;

typedef struct {
    tm_text key;
    tm_text name; /* as first spelled, and followed by a NUL */
    bool is_named_by_prediction;
} tm_label;

/* Labels are numbered in sorted order, and each occurs in some entry. */
typedef struct tm_pool {
    size_t size;
    const uint32_t *labels[TM_LABEL_KINDS];
    const double *numbers;
    size_t width;
    const double *counts; /* how many items each entry stands for; NULL for one */

    const tm_label *classes, *cohorts;
    size_t class_count, cohort_count;
    uint32_t positive;       /* TM_NO_ID when it does not occur here */
    const char *no_positive; /* why the whole input has no positive class, or NULL */

    tm_arena *scratch;    /* emptied after the pool's last metric */
    const void *prepared; /* what the family's `prepare` returned */
} tm_pool;

static inline double tm_pool_count(const tm_pool *pool, size_t entry) {
    return pool->counts ? pool->counts[entry] : 1;
}

/* Starts with a NaN value and nothing else set. */
typedef struct tm_estimate {
    double items; /* given: how many the pool holds */
    double value;
    const char *reason; /* why it is still NaN */
    bool is_mistake;    /* the reason is the user's to mend, and fails the evaluation */
    /* For each entry, the slope of the value in that entry's count. The standard error and paired
     * tests come from it; a metric that leaves it NULL has neither. */
    const double *influence;
    /* For a plain proportion, its denominator, which gives a Wilson interval. A perfect score has
     * no scatter to measure, so other metrics give the trials that it rests on. */
    double trials;
    bool has_fixed_trials; /* they are the same for any system, so two can be paired on them */
    tm_branch details;     /* the metric's map in the result */
    bool is_first;         /* of its family's metrics; details that they share go with this one */
} tm_estimate;

typedef struct tm_pooling {
    unsigned labels; /* the kinds that every entry has */
    size_t width;    /* 0, a fixed number, or TM_ANY_WIDTH */
    /* Cohorts are nearly as many as items, so they are not tallied, sorted or limited. */
    bool has_small_cohorts;
    /* On any thread. `entries` is zeroed but for a size of one for each row. */
    bool (*gather)(tm_slice *slice, const tm_instance *metric, tm_entries *entries);
    /* Optional: work that the family's metrics share. NULL when out of memory. */
    const void *(*prepare)(const tm_pool *pool);
} tm_pooling;

/* For `estimate`: each gives up with a reason, and returns true. */
static inline bool tm_undefined(tm_estimate *estimate, const char *reason) {
    estimate->reason = reason;
    return true;
}

static inline bool tm_mistaken(tm_estimate *estimate, const char *reason) {
    estimate->is_mistake = true;
    return tm_undefined(estimate, reason);
}

/* For `estimate`: the influence to fill, already in place; NULL when out of memory. */
static inline double *tm_new_influence(const tm_pool *pool, tm_estimate *estimate) {
    double *influence = tm_arena_alloc(pool->scratch, pool->size, sizeof *influence);
    estimate->influence = influence;
    return influence;
}
