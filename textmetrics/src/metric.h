/*
 * How a metric is written. A metric is a tm_descriptor. Descriptors that share work form a
 * tm_family, which has one row in table.c. The evaluator does all the rest: threads, samples,
 * groups, intervals, signatures and stored statistics.
 *
 * Most metrics are additive: the family turns each row into a few numbers, its statistics, and the
 * descriptor turns their sums into a value. The others are pooled: see pool.h.
 */
#pragma once

#include "base/node.h"
#include "slice.h"

enum {
    TM_MAX_WIDTH = 32,   /* statistics of one metric */
    TM_MAX_VARIANTS = 8, /* that a family's `choose` can pick from */
    TM_SIGNATURE_SIZE = 192
};

#define TM_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* For a descriptor: the names of its statistics, which are the columns that runs store. */
#define TM_STATS(...)                                                                              \
    .stat_names = (const char *const[]){__VA_ARGS__},                                              \
    .width = sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *)

typedef struct tm_descriptor tm_descriptor;
typedef struct tm_family tm_family;
struct tm_pool;
struct tm_estimate;

/* A metric as it was asked for. */
typedef struct tm_instance {
    const tm_descriptor *descriptor;
    const tm_settings *settings;
    const char *name;
    unsigned parameter;      /* the number that stands for <k> in the pattern, else 0 */
    unsigned variant;        /* what the family's `choose` returned, else 0 */
    tm_roles reads;          /* info.roles, unless the family's `setup` changes it */
    const char *unavailable; /* `setup` may say why these roles can give no value */
    bool chooses_by_row;     /* `setup` may say that each row picks its own variant */
    /* Of a metric over samples: the metric that marks each, as math_match in math_match:pass@4. */
    const struct tm_instance *marker;
    const tm_family *marker_family;
    const char *marker_name;
} tm_instance;

/* The samples of one item. */
typedef struct {
    tm_slice *slice;
    size_t row, count;
    const double *marks;
} tm_samples;

/* Parts such as "stem:yes", joined by "|". */
typedef struct {
    char text[TM_SIGNATURE_SIZE];
    size_t size;
} tm_signature;

void tm_sign(tm_signature *signature, const char *key, const char *value);

/* The value of `items` items whose statistics add up to `sums`; NaN when it is undefined. The
 * standard error comes from its slope, so it must take sums that are not whole numbers. */
typedef double tm_value_fn(const tm_instance *metric, const double *sums, double items);

/* The first sum over the second. */
tm_value_fn tm_ratio;

/* What a row with no output counts as. */
typedef enum {
    TM_WORST_NONE,    /* there is no worst value, so such a row is an error */
    TM_WORST_ZEROS,   /* its statistics are set to 0 after measuring */
    TM_WORST_MEASURED /* whatever the family measures: tm_slice_texts gives it an empty text */
} tm_worst;

struct tm_descriptor {
    tm_metric info;
    int kind;                              /* the family's own tag */
    unsigned min_parameter, max_parameter; /* for a pattern that ends in <...> */
    double low, high;                      /* intervals are kept within these; may be infinite */
    tm_worst worst;

    const char *const *stat_names; /* set both with TM_STATS */
    size_t width;
    /* How many statistics after the first have their means reported beside the value, and their
     * own per-item scores: 2 for TM_STATS("f1", "precision", "recall"). */
    size_t extras;

    /* All that follows is optional. */
    tm_value_fn *value;      /* by default the mean of the first statistic */
    tm_value_fn *item_value; /* one item's own score, where `value` would not do */
    /* For a `value` made of counts: the trials that it is a proportion of, which gives it Wilson's
     * interval, or 0 for Student's. */
    double (*trials)(const double *sums, double items);
    bool takes_any_scale;   /* so the scores themselves narrow its range: see tm_moments_range */
    bool is_exponential;    /* e to a mean; intervals and tests are made for that mean */
    bool has_no_item_score; /* the value means nothing for one item, as r2 does not */
    const char *undefined;  /* why `value` can be NaN */
    /* Adds to the metric's map in the result. */
    void (*details)(const tm_instance *metric, const double *sums, double items, tm_branch *map);
    /* Names each setting that can change the value. */
    void (*sign)(const tm_instance *metric, tm_signature *signature);
    /* A metric over samples has this in place of its family's `measure`: it makes an item's
     * statistics of its samples' marks. Returns false after tm_slice_fail. */
    bool (*reduce)(const tm_instance *metric, const tm_samples *samples, double *item);
    bool has_range_of_marker; /* in place of `low` and `high` */
    /* For a value that needs products of statistics: turns `items` rows of statistics into rows
     * of `terms` numbers, which are summed in their place. Taking `origin`, the first item's
     * statistics, from each keeps a large offset from swamping the products. */
    void (*expand)(const double *stats, size_t items, const double *origin, double *terms);
    size_t terms;
    /* Why the sums of the whole input show a mistake in the settings, or NULL. */
    const char *(*objection)(const tm_instance *metric, const double *sums);
    /* A pooled metric has this in place of statistics. Returns false when out of memory. */
    bool (*estimate)(const tm_instance *metric, const struct tm_pool *pool,
                     struct tm_estimate *estimate);
};

/* One metric's share of a slice. */
typedef struct {
    const tm_instance *metric;
    double *stats; /* to fill: row r has `width` numbers from stats[r * width] */
} tm_request;

struct tm_family {
    const tm_descriptor *metrics;
    size_t count;

    /* On any thread: measures every row for each of the family's metrics that was asked for.
     * Returns false after tm_slice_fail, or after a tm_slice_ call that failed. */
    bool (*measure)(tm_slice *slice, const tm_request *requests, size_t count);

    /* All that follows is optional. */
    /* Frees what `measure` left in *slice->scratch. */
    void (*free_scratch)(void *scratch);
    /* Checks the settings, and may change `reads` to suit settings->roles. */
    bool (*setup)(tm_instance *metric, tm_error *error);
    /* Picks a setting from the first rows, before any is measured. The choice is stored with the
     * statistics, so restored runs keep it and unlike shards are refused; but where rows pick
     * their own and differ, it becomes TM_MIXED_VARIANTS. Fails as `measure`. */
    bool (*choose)(tm_slice *slice, const tm_settings *settings, unsigned *variant);
    /* A pooled family has this in place of `measure`. */
    const struct tm_pooling *pooling;
    /* After `measure`, for a vote: numbers the different answers among some rows from 0, and gives
     * TM_NO_ID to a row with none. By default answers are the same when they match as labels. */
    bool (*sort_answers)(tm_slice *slice, size_t first_row, size_t count, uint32_t *kinds);
};

/* For `setup`: the role `wanted`, or `fallback` where only that was given. */
static inline tm_role tm_either(tm_roles given, tm_role wanted, tm_role fallback) {
    return !(given & TM_ROLE(wanted)) && (given & TM_ROLE(fallback)) ? fallback : wanted;
}
