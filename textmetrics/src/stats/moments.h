/*
 * The running sums and cross-products of an additive metric's statistics, from which its value and
 * standard error follow by the delta method. They depend on the order of the items alone, never on
 * how those were split among calls, so no result depends on threads or batches.
 */
#pragma once

#include "metric.h"
#include "stats/inference.h"

/* Of tm_moments_size bytes, zeroed at first. */
typedef struct {
    double items;
    bool is_graded;                   /* some first statistic was neither 0 nor 1 */
    bool has_negative, has_above_one; /* likewise; noted only for a metric that takes any scale */
    /* What rounding has taken from the first sum. That is the one that may have a large offset; the
     * others are of counts, shares or distances from the origin. */
    double lost;
    double numbers[];
} tm_moments;

size_t tm_moments_size(const tm_descriptor *descriptor);
void tm_moments_add(tm_moments *moments, const tm_descriptor *descriptor, const double *stats,
                    size_t items);

/* The values that the metric can take. For one that takes any scale the scores so far decide: it
 * starts at 0 unless one is negative, and ends at 1 if all lie from 0 to 1. */
tm_interval tm_moments_range(const tm_moments *moments, const tm_descriptor *descriptor);

typedef struct {
    double items;
    double sums[TM_MAX_WIDTH];
    double slopes[TM_MAX_WIDTH]; /* of the value, in each sum */
    double value, standard_error;
    bool is_binary; /* the value is the mean of scores of 0 or 1 */
} tm_summary;

/* There must be at least one item. */
void tm_moments_summarise(const tm_moments *moments, const tm_instance *metric,
                          tm_summary *summary);

/* To first order, the value is the mean of a score for each item. This is how far the score of
 * the item with these statistics lies from that mean. */
double tm_moments_deviation(const tm_moments *moments, const tm_descriptor *descriptor,
                            const tm_summary *summary, const double *stats);

/* One item's own score. */
double tm_item_value(const tm_instance *metric, const double *stats);
