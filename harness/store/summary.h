/*
 * What a run came to: the line that --json prints and summary.json holds, whose keys
 * docs/stored-files.md lists. It has one writer and one reader, and all else uses the struct. It
 * owns its members; those that do not apply are NULL or 0.
 */
#pragma once

#include "store/sample_status.h"
#include "store/statistics.h"

/* The metric of a task that is run only for its outputs. It says nothing of their worth. */
#define HAS_TEXT "has_text"

/* How the names of lm-evaluation-harness's tasks begin. */
#define LM_EVAL_PREFIX "lm-eval:"

struct score {
    char *name;
    double value, standard_error, low, high; /* NaN where undefined */
    char *reason;                            /* why the value is undefined */
    char *signature;
    bool lower_is_better, has_no_direction;
    json_t *details; /* what the metric adds, such as precision, a confusion matrix or a curve */
};

/* The part of the items that a run covers: every `count`th, from `index`. */
struct shard {
    size_t index, count; /* a count of 0 is all of them */
};

/* Runs share a board only where this agrees. */
struct setup {
    char *items;    /* a digest of the items of all shards */
    size_t count;   /* their number */
    char *prompt;   /* a digest of the templates and shots */
    char *examples; /* a digest of the rendered examples; NULL when there were none, or the run does
                       not know them, as with saved outputs and in format 1 */
};

typedef struct summary {
    char *task, *model;
    size_t items; /* scored */
    bool complete;
    GArray *scores; /* struct score; the first ranks */
    json_t *groups; /* each group to {n, metrics} */
    size_t counts[SAMPLE_STATUS_COUNT];
    json_t *verdicts; /* samples by the sandbox's verdict, from the first scorer that gives any */
    json_t *scorer_verdicts; /* with several scorers: the same for each that gives any, by name */
    json_t *denied;  /* the number of samples that failed on something that the sandbox refused */
    json_t *skipped; /* with a mean of groups: the samples that were skipped, by group */
    char *on_error;  /* the policy, when it was applied to any sample */

    /* Only a stored run has the rest. */
    char *run_dir, *created, *finished;
    json_t *step; /* of a checkpoint (store/checkpoint.h) */
    char *as_of;  /* the date of outputs that were scored again under their name */
    struct setup setup;
    struct shard shard;
    bool is_private;       /* its items may not be republished */
    size_t samples;        /* asked for each item */
    char *api;             /* the dialect */
    char *endpoint_model;  /* the model asked for */
    json_t *served_models; /* a list of those that the server named */
    json_t *sampling, *usage, *judge_usage, *sandbox;
    json_t *scorer_files; /* store/scorer_files.h */
    char *statistics_file;
    json_t *settings; /* those of the first meter */
    json_t *against;  /* what --against found, with the keys in docs/against.md */
    json_t *merged;   /* when each of its shards finished */
} summary;

/* Finishes the statistics, and gives a summary of their items, scores and groups. */
summary *summary_new(statistics *kept, GError **error);
void summary_free(summary *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(summary, summary_free)

/* The same for a summary that exists, whose items, scores and groups it replaces. */
bool summary_take_scores(summary *self, statistics *kept, GError **error);

/* Makes each mean of groups undefined if a group in `skipped` has no item left, since a mean of the
 * rest is another figure. Taking scores does this too. */
void summary_check_groups(summary *self, const statistics *kept);

/* For a run whose `against` was decided before its last item. It is not complete. Its scores lose
 * their errors and intervals, which do not hold where the scores chose the number of items. */
void summary_cut_short(summary *self);

/* Whether it was so cut short and lacks nothing else. The run, which may be NULL, is then finished.
 */
static inline bool summary_stopped_early(const summary *self) {
    return self && json_is_true(json_object_get(self->against, "stopped"));
}

/* New. */
json_t *summary_to_json(const summary *self);

/* The summary of a run folder, with run_dir set to where the folder now is. A run with no scores
 * yet is STATUS_INCOMPLETE. */
summary *summary_read(const char *folder, GError **error);

/* Whether a folder holds a private run, scored or not. */
bool run_is_private(const char *folder);

/* Stores the statistics, which were kept, and then the summary, in its run_dir. It sets `finished`,
 * `settings` and `statistics_file`. */
bool summary_store(summary *self, const statistics *kept, GError **error);

/* Writes summary.json in its run_dir as it stands, for a run whose statistics are there already. */
bool summary_write(const summary *self, GError **error);

/* A member of an array of summaries. */
static inline const summary *summary_at(const GPtrArray *runs, size_t index) {
    return runs->pdata[index];
}

/* Score number `index`; number 0 ranks. */
static inline const struct score *summary_score_at(const summary *self, size_t index) {
    return &g_array_index(self->scores, struct score, index);
}

/* NULL when it has no such metric. */
const struct score *summary_score(const summary *self, const char *name);

/* The same, with an error that offers the nearest name. */
const struct score *summary_require_score(const summary *self, const char *name, GError **error);

/* Refuses a stored run that is not complete, with STATUS_INCOMPLETE. */
bool summary_require_complete(const summary *self, GError **error);

/* New: the names of its metrics, ending with NULL. The names themselves are borrowed. */
const char **summary_names(const summary *self);

/* New: its `counts` as they are stored. */
json_t *summary_counts(const summary *self);

/* The samples that met an error or are missing. */
static inline size_t summary_gaps(const summary *self) {
    return self->counts[SAMPLE_ERROR] + self->counts[SAMPLE_MISSING];
}

/* Whether a run finished after another, which may be NULL. */
static inline bool finished_later(const summary *self, const summary *other) {
    return !other || strcmp(self->finished, other->finished) > 0;
}

/* Whether these are one run, or copies of it. */
static inline bool is_same_run(const summary *a, const summary *b) {
    return g_str_equal(a->finished, b->finished) && g_str_equal(a->task, b->task) &&
           g_str_equal(a->model, b->model);
}

/* New: a text by which the runs of one name sort, the latest last: the date of the outputs, a
 * space, and when the run finished. So scoring old outputs again never displaces newer ones. With
 * its record, a run that is unscored or has been resumed counts from then. One of the two may be
 * NULL. */
char *run_order(const json_t *record, const summary *run);

/* New: the date of a run's outputs, which is the `as_of` of a run that scores them again. */
json_t *run_as_of(const char *folder, const json_t *record);

/* New: a `ci95`, which is [low, high], or null where it is undefined. */
json_t *json_interval(double low, double high);

/* New: {value, reason, stderr, ci95}, as a score begins in the summary. */
json_t *score_estimate(const struct score *self);

/* As measure_prefers_lower. */
json_t *score_prefers_lower(const struct score *self);
