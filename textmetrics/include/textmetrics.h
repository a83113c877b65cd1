/*
 * libtextmetrics: metrics for model outputs, each with a standard error, a 95% interval and a
 * signature that names its settings.
 *
 *     const char *names[] = {"rouge1", "rougeL"};
 *     tm_settings settings = {.roles = TM_ROLE(TM_PREDICTION) | TM_ROLE(TM_REFERENCE)};
 *     tm_evaluator *evaluator = tm_evaluator_new(names, 2, &settings, &error);
 *     tm_batch batch = {.items = n};
 *     batch.columns[TM_PREDICTION].texts = predictions;
 *     batch.columns[TM_REFERENCE].texts = references;
 *     tm_evaluator_add(evaluator, &batch, &error);
 *     const tm_result *result = tm_evaluator_finish(evaluator, &error);
 *     ... result->scores[0].value ...
 *     tm_evaluator_free(evaluator);
 *
 * The library does no I/O, holds no mutable globals and never exits. A call that fails returns
 * false or NULL and fills its tm_error. Inputs are borrowed for the length of the call; results
 * belong to the evaluator. One evaluator serves one calling thread at a time.
 */
#ifndef TEXTMETRICS_H
#define TEXTMETRICS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TM_API __attribute__((visibility("default")))

TM_API const char *tm_version(void);

/* The cores that this process may run on, which is the default number of threads. */
TM_API unsigned tm_usable_cores(void);

enum { TM_NUMBER_SIZE = 32 };

/* Writes a finite number as labels and texts spell it, in any locale: the fewest digits that read
 * back as the same number, so 18.0 is "18". It is valid JSON. Returns the size before the NUL. */
TM_API size_t tm_format_number(double number, char text[TM_NUMBER_SIZE]);

/* ---- Input ---------------------------------------------------------------------------------- */

/* What a column means. A metric says which roles it reads. */
typedef enum {
    TM_PREDICTION,     /* a text, label, number, ranked list or vector */
    TM_REFERENCE,      /* the same; a list of texts is several references */
    TM_SCORE,          /* a number, or one number for each class */
    TM_GROUP,          /* a label; every score is also given for each group */
    TM_PAIR,           /* a label shared by counterfactual or similar items */
    TM_VERDICT,        /* 1 passed, 0 did not; absent, the prediction must match a reference */
    TM_TEXT,           /* the text that TM_LOGPROBS covers */
    TM_LOGPROBS,       /* the natural log-probability of each token */
    TM_CHOICES,        /* the texts of a multiple-choice question */
    TM_LOGLIKELIHOODS, /* one for each choice; the reference is a letter or an index from 0 */
    TM_RETRIEVED,      /* a ranked list, or documents with scores; absent, TM_PREDICTION serves */
    TM_RELEVANT,       /* a list, or documents with grades; absent, TM_REFERENCE serves */
    TM_RELEVANCE,      /* the flag or grade at each rank */
    TM_VECTOR,         /* a point to be clustered */
    TM_SOURCE,         /* the text that was summarised; a list of texts is several documents */
    TM_ROLE_COUNT
} tm_role;

typedef unsigned tm_roles;
#define TM_ROLE(role) (1U << (role))

/* A role's name, such as "prediction". */
TM_API const char *tm_role_name(tm_role role);

/* UTF-8, not NUL-terminated. */
typedef struct {
    const char *data;
    size_t size;
} tm_text;

/*
 * The values of one role. Give `texts` or `numbers`, whichever is at hand: the evaluator converts
 * them to what each metric reads. Give both for numbers keyed by text (grades by document,
 * probabilities by class). With `offsets`, row i holds the values offsets[i] to offsets[i+1] - 1;
 * without, it holds value i.
 */
typedef struct {
    const tm_text *texts;
    const double *numbers;
    const size_t *offsets;
    const int64_t *integers; /* in place of both, for callers that hold these */
    bool valid_utf8;         /* the caller vouches for the texts, so they need not be checked */
    /* Optional, with valid_utf8: the texts that tm_plain_units wrote, and that are not UTF-8. */
    const bool *in_units;
} tm_column;

enum { TM_MOST_UNITS = 256, TM_UNITS_PADDING = 8 };

/*
 * For callers whose strings are code points, and where tm_evaluator_takes_units: copies a short
 * text as 16-bit units, which spares encoding and decoding it. It returns false, and the text must
 * go as UTF-8, unless NFC and tm_without_reasoning would plainly leave the text as it is. Both
 * arrays need room for TM_UNITS_PADDING more, and that many units must stay readable after the
 * text.
 */
TM_API bool tm_plain_units(uint32_t *codes, size_t count, uint16_t *units);

/*
 * Whole items. A row is one sample. With `samples`, item i is the rows samples[i] to
 * samples[i+1] - 1, which are reduced to one before anything is summed; without, it is row i.
 */
typedef struct {
    size_t items;
    const size_t *samples;
    const bool *failed; /* optional: rows with no output, which get each metric's worst value */
    tm_column columns[TM_ROLE_COUNT];
} tm_batch;

/* Named columns of equal length. */
typedef struct {
    size_t rows;
    size_t count;
    const char *const *names;
    const tm_column *columns;
} tm_table;

typedef enum {
    TM_OK,
    TM_ERROR_METRIC, /* an unknown name, or a parameter out of range */
    TM_ERROR_ROLE,   /* a metric needs `role`, which was not given */
    TM_ERROR_INPUT,  /* a value that the metric cannot take, or one past a limit */
    TM_ERROR_MEMORY,
    TM_ERROR_SOURCE /* a tm_source callback, or `progress`, returned false */
} tm_status;

#define TM_NO_ROW ((size_t)-1)

typedef struct {
    tm_status status;
    tm_role role; /* the column at fault, or TM_ROLE_COUNT */
    size_t row;   /* the row at fault within its batch, or TM_NO_ROW */
    char message[256];
} tm_error;

/* ---- Reading answers: every text here is valid UTF-8 ---------------------------------------- */

/* The end of an output, from where its reasoning closes: all of it if there is none, and nothing if
 * it never closes. */
TM_API tm_text tm_after_reasoning(tm_text output);

/* Whether its reasoning never closes, so that it gives no answer. Where the references are empty,
 * as for an unanswerable question, an empty text would be the right one, so score TM_UNFINISHED. */
TM_API bool tm_ends_in_reasoning(tm_text output);
#define TM_UNFINISHED "(cut off)"

/* The part of an output that is its answer: what follows any reasoning, less end tokens and tags
 * such as <answer> around it. It points into the output, and may end before the output does. */
TM_API tm_text tm_without_reasoning(tm_text output);

/* TM_FIND_MATH gives the final answer as math_match finds it, which is still to be compared by
 * that. */
typedef enum { TM_FIND_NUMBER, TM_FIND_LETTER, TM_FIND_BOXED, TM_FIND_MATH } tm_finder;

/* A finder's name and the version of its rules, for the signatures of scores: "number-2". */
TM_API const char *tm_finder_signature(tm_finder finder);

/* Zero gives the default of every field but `finder`. */
typedef struct {
    tm_finder finder;
    const tm_text *choices; /* optional, for letters: the texts of the item's choices */
    size_t choice_count;
    bool is_reference; /* so it needs no box, and is never given up as hedged */
    bool cut_off;      /* the output met a token limit, so only a declared answer counts */
} tm_search;

typedef struct {
    /* What to score. Where nothing is found it is the whole text; or empty, if the text's answer
     * is rejected, hedged or cut off. It lasts as long as the text, and until it is released. */
    tm_text text;
    bool found;
    void *memory;
} tm_answer;

/* Finds the final number, the letter of a choice or the content of the last \boxed{} in a text that
 * holds no reasoning. Each number has one spelling: "$1,200.50" gives "1200.5". Read outputs and
 * references alike, then compare them as texts. It fails only when out of memory. */
TM_API bool tm_find_answer(const tm_search *search, tm_text text, tm_answer *answer,
                           tm_error *error);
TM_API void tm_answer_release(tm_answer *answer);

enum { TM_READING_SIZE = 512 };

typedef struct {
    char answer[TM_READING_SIZE], reference[TM_READING_SIZE];
} tm_math_readings;

/* How math_match reads an output's answer and a reference, as LaTeX for a person: "2\frac12" is
 * read as "2+\frac{1}{2}". With no answer the text is empty. It fails only when out of memory. */
TM_API bool tm_explain_math(tm_text output, tm_text reference, tm_math_readings *readings,
                            tm_error *error);

/* ---- The metric table ----------------------------------------------------------------------- */

typedef struct {
    const char *pattern; /* "rougeL", "pass@<k>" */
    const char *family;
    const char *meaning;
    const char *input;
    const char *range;
    bool lower_is_better;
    bool counts_samples;   /* it is defined over an item's several samples, as pass@k is */
    tm_roles roles;        /* every role that it can read */
    bool passes_or_fails;  /* it marks each sample 1 or 0 */
    bool has_no_direction; /* neither a higher nor a lower value is better, as of a length */
} tm_metric;

/* Row `index` of the table, or NULL past the end. */
TM_API const tm_metric *tm_metric_at(size_t index);

/* Before any metric's name, as in "group_mean:accuracy": the plain mean of its values for the
 * groups of TM_GROUP, in place of its value for all items together. */
#define TM_GROUP_MEAN "group_mean:"

/* The name after any TM_GROUP_MEAN. */
TM_API const char *tm_without_group_mean(const char *name);

/* The row whose pattern matches `name`. The error for an unknown name offers the nearest one.
 * A metric over samples may follow the one that marks them, as in "math_match:pass@4" or
 * "rougeL:avg@8"; the row is then that of the marker. Without one, the marker is math_match where
 * that is asked for too and no verdicts are given, and else accuracy. */
TM_API const tm_metric *tm_metric_find(const char *name, tm_error *error);

/* The index of the candidate nearest to a mistyped `name`, or `count` when none is near. */
TM_API size_t tm_nearest_name(const char *name, const char *const *candidates, size_t count);

/* ---- Results -------------------------------------------------------------------------------- */

/* A tree shaped like JSON. A NaN number stands for null. */
typedef struct tm_node {
    enum { TM_NODE_NUMBER, TM_NODE_COUNT, TM_NODE_TEXT, TM_NODE_LIST, TM_NODE_MAP } kind;
    const char *key; /* within a map */
    double number;
    const char *text;
    const struct tm_node *first, *next; /* first child, next sibling */
} tm_node;

/* Numbers that are undefined are NaN; `reason` then says why `value` is. */
typedef struct {
    const char *name;
    double value, standard_error, low, high;
    const char *reason;
    const char *signature;
} tm_score;

typedef struct {
    size_t items;
    const tm_score *scores; /* in the order asked */
    /* Each name to {value, stderr, ci95, signature} and what the metric adds, such as precision
     * and recall, a confusion matrix or a curve. This is the command line's `metrics` object. */
    const tm_node *metrics;
    const tm_node *groups; /* each group to {n, metrics}; NULL without TM_GROUP */
} tm_result;

/* ---- Evaluating ----------------------------------------------------------------------------- */

/* Zero gives the default of every field but `roles`. */
typedef struct {
    tm_roles roles;        /* the columns that every batch will hold */
    unsigned jobs;         /* threads; the usable cores by default */
    bool stem;             /* Porter-stem ROUGE's words */
    bool compat;           /* reproduce the reference tool, quirks included */
    bool keep_stats;       /* keep per-item statistics and scores; memory grows with the items */
    const char *positive;  /* the positive class, where it is not evident */
    const char *tokenizer; /* BLEU's: 13a, intl, zh, char or none */
    double min_grade;      /* the lowest grade that counts as relevant; 1 by default */
    const char *context;   /* the caller's own settings, appended to every signature */
    /* How the caller made each column, appended to the signatures of the metrics that read it. */
    const char *origins[TM_ROLE_COUNT];
    bool lowercase; /* BLEU and chrF ignore case */
    /* Any of sacreBLEU's case_sensitive, normalized, no_punct and asian_support, with commas. */
    const char *ter_options;
    /* Optional. Long work calls it often, on the calling thread only, with the number of items
     * that tm_evaluator_add has reached, or SIZE_MAX while finishing. If it returns false, adding
     * fails, and the score that is being finished is undefined. */
    bool (*progress)(void *watcher, size_t items);
    void *watcher;
} tm_settings;

typedef struct tm_evaluator tm_evaluator;

TM_API tm_evaluator *tm_evaluator_new(const char *const *metrics, size_t count,
                                      const tm_settings *settings, tm_error *error);
TM_API void tm_evaluator_free(tm_evaluator *evaluator);

/* The roles, of those in the settings, that these metrics read. The others can be left out. */
TM_API tm_roles tm_evaluator_roles(const tm_evaluator *evaluator);

/* Whether predictions and references may hold texts `in_units`: all the metrics count edits. */
TM_API bool tm_evaluator_takes_units(const tm_evaluator *evaluator);

/* Scores a batch on all threads. After any failure the evaluator can only be freed. */
TM_API bool tm_evaluator_add(tm_evaluator *evaluator, const tm_batch *batch, tm_error *error);

/* Only the scores of a small batch, as in tm_evaluator_item_scores, for loops of single calls. It
 * uses the calling thread, adds nothing to the totals, and leaves the evaluator usable even when it
 * fails. The table lasts until the evaluator's next call. */
TM_API const tm_table *tm_evaluator_score_item(tm_evaluator *evaluator, const tm_batch *item,
                                               tm_error *error);

/*
 * A stream of batches whose preparation (parsing, say) should share the evaluator's threads. Only
 * a few chunks for each thread are alive at once. A callback that returns false ends the run; the
 * failure reported is that of the earliest chunk, whichever thread met it first.
 */
typedef struct {
    void *context;
    /* In turn: sets *chunk to the next piece of input, or to NULL at the end. To fail in input
     * order, hand out a chunk whose `load` fails. */
    void (*take)(void *context, void **chunk);
    /* On any thread: points the batch, which may be empty, at memory that the chunk owns. */
    bool (*load)(void *context, void *chunk, tm_batch *batch);
    /* Optional, on any thread: the chunk's per-item scores, as in tm_evaluator_item_scores. */
    bool (*scored)(void *context, void *chunk, const tm_table *scores);
    /* Optional, in turn and in input order; it may overlap a `take`. */
    bool (*commit)(void *context, void *chunk);
    /* On any thread, once for every chunk taken. `error` is set only for the chunk whose failure is
     * reported. */
    void (*release)(void *context, void *chunk, const tm_error *error);
} tm_source;

TM_API bool tm_evaluator_run(tm_evaluator *evaluator, const tm_source *source, tm_error *error);

/* Ends the input. The number of threads never changes a result. */
TM_API const tm_result *tm_evaluator_finish(tm_evaluator *evaluator, tm_error *error);

/* ---- Per-item statistics: these need `keep_stats` and a finished evaluator ------------------ */

/* A row for each item and a column of numbers for each score that one item has: "rouge1",
 * "rouge1_precision", and so on. Metrics such as roc_auc have none. */
TM_API const tm_table *tm_evaluator_item_scores(const tm_evaluator *evaluator);

/* Given a table from tm_evaluator_score_item or a tm_source's `scored`: a row for each sample, and
 * each metric's column of their own marks. NULL where no item has several samples. */
TM_API const tm_table *tm_sample_scores(const tm_table *item_scores);

/* A row for each item, holding all that metric number `metric` needs of it. */
TM_API const tm_table *tm_evaluator_stats(const tm_evaluator *evaluator, size_t metric);

/* Adds items from stored statistics, a table for each metric, in place of a batch. Any selection
 * of rows will do. `groups` may be NULL, unless a metric is a mean of groups. */
TM_API bool tm_evaluator_add_stats(tm_evaluator *evaluator, const tm_table *stats,
                                   const tm_column *groups, tm_error *error);

/* Numbers that are undefined are NaN, and `reason` says why. */
typedef struct {
    double base, candidate;
    double difference;                /* candidate - base */
    double standard_error, low, high; /* the interval leaves out 0 exactly when p < 0.05 */
    double p;                         /* two-sided */
    /* The difference that this many items would show four times in five; infinite when none. */
    double detectable;
    const char *test; /* "mcnemar" (for scores of 0 or 1) or "t" */
    const char *reason;
} tm_comparison;

/* A paired test of one metric between evaluators that saw the same items in the same order. It
 * changes neither, so threads may compare at once. */
TM_API bool tm_compare(const tm_evaluator *base, const tm_evaluator *candidate, size_t metric,
                       tm_comparison *comparison, tm_error *error);

/* What a test found: "better", "worse", "inconclusive" or "untested". `direction` is 1 where higher
 * is better, -1 where lower is, and 0 where neither is, which gives "higher" or "lower". */
TM_API const char *tm_comparison_outcome(const tm_comparison *comparison, int direction);

/* Whether two scores differ by no more than rounding. */
TM_API bool tm_are_level(double a, double b);

enum { TM_LARGEST_CHANGES = 5 };

typedef struct {
    size_t count;
    size_t largest[TM_LARGEST_CHANGES]; /* as many items as that, or `count`; the largest first */
} tm_changes;

/* The items whose scores rose, with a `sign` of 1, or fell, with -1. */
TM_API tm_changes tm_find_changes(const double *base, const double *candidate, size_t items,
                                  int sign);

/* ---- A paired test that may be looked at after every item ----------------------------------- */

/*
 * It bets against each possible value of the mean gain, and rules one out once the bets have won
 * 40 times their stake. What is left is a 95% interval that holds at all times at once, so stopping
 * as soon as there is an outcome raises no error rate: each wrong outcome comes at most 2.5% of the
 * time. The gains must be independent and in random order. They are a sample, so no number of them
 * forces an outcome.
 */
typedef struct tm_sequential tm_sequential;

typedef enum {
    TM_INCONCLUSIVE,
    TM_BETTER,  /* the mean gain is above 0 */
    TM_WORSE,   /* it is below minus the margin */
    TM_NO_WORSE /* it is above minus the margin, which is not 0 */
} tm_decision;

/* No gain or loss will be more than `bound`. `margin` is the loss that is allowed: 0 or more, and
 * under the bound. */
TM_API tm_sequential *tm_sequential_new(double bound, double margin, tm_error *error);
TM_API void tm_sequential_free(tm_sequential *test);

/* Adds how much better the candidate did than the base on the next item. It keeps 8 bytes of each.
 * Once there is an outcome, it does nothing. */
TM_API bool tm_sequential_add(tm_sequential *test, double gain, tm_error *error);

TM_API tm_decision tm_sequential_decision(const tm_sequential *test);

typedef struct {
    size_t items;
    double gain; /* their mean, which stopping at an outcome tends to overstate; NaN with none */
    double low, high;
} tm_sequential_estimate;

/* It takes time in proportion to the items. */
TM_API tm_sequential_estimate tm_sequential_measure(const tm_sequential *test);

/* For that test, from a finished evaluator with `keep_stats`: fills a weight for each item, such
 * that the metric's value is the mean of weight times item score. They are 1 but for a mean of
 * groups or of checks. Sets *width to that of the scores' range, which may be infinite; for a
 * metric of any scale it is 1 while all the scores are from 0 to 1. A metric that is no such mean,
 * as BLEU and F1 are not, is TM_ERROR_METRIC. */
TM_API bool tm_item_weights(const tm_evaluator *evaluator, size_t metric, double *weights,
                            double *width, tm_error *error);

/* ---- Ratings from pairwise verdicts --------------------------------------------------------- */

enum { TM_MOST_RATED_MODELS = 1000 };

/* What may sway a judge, other than how good the answers are. */
typedef enum {
    TM_BIAS_POSITION, /* 1 if a was shown first, and -1 if b was */
    TM_BIAS_LENGTH,   /* a's length less b's, over their sum */
    TM_BIAS_COUNT
} tm_bias_kind;

/* One comparison of two models' answers. Items and models are numbered from 0. */
typedef struct {
    uint32_t item;
    uint16_t a, b;
    float score;               /* a's share of the win: 1, 0, 0.5 for a tie, or any between */
    float edge[TM_BIAS_COUNT]; /* a's over b, from -1 to 1; 0 where it is not known */
} tm_pair_verdict;

/* Errors and 95% intervals treat items as the sample, since verdicts on one item go together.
 * What is undefined is NaN, as an error is with a single item. */
typedef struct {
    double value, standard_error, low, high;
} tm_measured;

typedef struct {
    tm_measured rating;   /* their mean is 1000, and 400 points are odds of ten to one */
    tm_measured win_rate; /* the mean of its scores */
    size_t wins, ties, losses, items;
    double without[TM_BIAS_COUNT]; /* its rating where neither answer has that edge */
} tm_rating;

typedef struct {
    size_t decided, won; /* verdicts with an edge and a winner; those that the edge's holder won */
    tm_measured share;   /* won over decided */
    /* The rating points that an edge of 1 is worth, fitted together with the ratings. NaN where the
     * edge always wins, or cannot be told from who the models are. */
    tm_measured points;
} tm_bias;

typedef struct {
    size_t items; /* with a verdict */
    /* Some models never lost to the rest, so the plain fit is infinite. Each such group was given
     * one tie, shared among its verdicts against the others. */
    bool padded;
    tm_rating *models;
    /* At [a * model_count + b]: a's mean score against b, and the p-value of the difference
     * between their ratings, with no correction for the number of pairs. */
    double *win_rates, *p;
    tm_bias biases[TM_BIAS_COUNT];
} tm_ratings;

/* Sets groups[model] to the lowest model that a chain of verdicts links it with, which is 0 for all
 * when they can be rated together. */
TM_API void tm_rating_groups(const tm_pair_verdict *verdicts, size_t count, size_t model_count,
                             uint16_t *groups);

/* Fits a Bradley-Terry model by maximum likelihood, on two threads. Memory grows with the highest
 * item number. Models that are not all linked are TM_ERROR_INPUT. */
TM_API tm_ratings *tm_rate_models(const tm_pair_verdict *verdicts, size_t count, size_t model_count,
                                  tm_error *error);
TM_API void tm_ratings_free(tm_ratings *ratings);

#ifdef __cplusplus
}
#endif

#endif
