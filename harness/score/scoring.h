/* Rows in, a summary out: the part of the pipeline that `score` and `run` share. */
#pragma once

#include "base/file.h"
#include "data/row.h"
#include "score/code/code_tests.h"
#include "score/metric_names.h"

struct scoring_options {
    const char *metrics; /* separated by commas */
    const char *extract;
    const char *on_error; /* "wrong", "skip" or NULL */
    const char *per_item;
    const char *positive;
    const char *tokenizer;
    double min_grade;
    size_t jobs, limit;
    bool stem, compat;
};

struct scoring_job {
    const char *task_name, *model_name;
    char *const *metrics;
    const struct scoring_options *options;
    const json_t *extract; /* the task's; options->extract wins */
    const char *context;   /* further settings for the signatures; may be NULL */
    const json_t *origins; /* the same, by role, for the metrics that read it; may be NULL */
    code_tests *tests;     /* may be NULL */
    new_file *per_item;    /* may be NULL */
    new_file *samples;     /* the run folder's samples.jsonl; may be NULL */
    /* Optional, for `samples`, on any thread: an item's prompt, new or NULL. */
    char *(*prompt_of)(void *context, size_t item);
    void *prompt_context;
    bool keep_stats;
    bool quiet;
};

typedef struct scores {
    /* {format, task, model, n, complete, metrics, counts}, and groups, verdicts and on_error where
     * they apply. While `complete` is false the metrics cover the samples that have an output. */
    json_t *summary;
    char *gap; /* when incomplete: what is lacking and what to do, for the exit-3 message */
    tm_evaluator *evaluator; /* finished */
    json_t *settings;        /* what evaluator_restore needs to build its like */
    /* With keep_stats: the id of each item scored, and its group where there are groups. */
    GPtrArray *ids, *groups;
} scores;

scores *score_rows(const struct scoring_job *job, struct row_source *source, GError **error);

/* Refuses what score_rows would refuse before it read a row that holds these fields. Where the
 * cause is a field that a metric lacks, *lacking is set to it; the pointer may be NULL. */
bool scoring_check(const struct scoring_job *job, field_set fields, int *lacking, GError **error);

void scores_free(scores *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scores, scores_free)

/* A new, empty evaluator with keep_stats and the stored `settings`, for stored statistics. */
tm_evaluator *evaluator_restore(const json_t *settings, const char *const *metrics, size_t count,
                                GError **error);
