/* A task with the command line applied: its items, metrics and stages, checked before any work. */
#pragma once

#include "score/judge/judge.h"
#include "run/selection.h"
#include "score/scoring.h"

/* What the user asked of `assay run`, for all of its tasks. */
struct run_request {
    struct scoring_options scoring;
    struct field_names fields;
    struct prompt_options prompt;
    struct model_options model;
    struct code_options code;
    const char *results;
    size_t shard, shards; /* 0 shards: not sharded */
    new_file *per_item;
    bool resume;
    bool quiet;
};

typedef struct plan {
    const struct run_request *request;
    task *task;
    const char *data; /* --data, or NULL */
    items *set;
    char **metrics; /* for code with none named: every pass@k that could apply */
    bool fit_metrics_to_samples;
    field_set fields;               /* those that the metrics can read */
    struct scoring_options scoring; /* the request's, over the task's settings */
    char *positive;
    code_tests *tests; /* NULL unless a metric reads verdicts */
    judge *judge;      /* NULL unless a metric reads its scores */
} plan;

/* Takes the task. `data` is its --data, or NULL. */
plan *plan_new(task *loaded, const char *data, const struct run_request *request);
void plan_free(plan *self);

/* Fills in the rest: loads the items and starts the stages. */
bool plan_prepare(plan *self, GError **error);

/* Where the command line or the task says that a field is, or NULL. */
const char *plan_field_path(const plan *self, int field);

/* The fields to look for in a file of outputs. */
field_set plan_output_fields(const plan *self);

/* New: the metrics, for items that have at least `samples` samples each. */
char **plan_metrics(const plan *self, size_t samples, GError **error);

struct selection plan_selection(const plan *self);

/* New: a digest of the selected items of all shards, and of which of their fields are scored. */
char *plan_items_digest(const plan *self, struct selection selection);

/* New: for the signatures, by role, what makes that column: the tests, the judge or a field. */
json_t *plan_origins(const plan *self);
