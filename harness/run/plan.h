/* A task made ready: its items found, its metrics bound to scorers, and all of it checked before
 * any work. `score` and `run` both start from one. */
#pragma once

#include "score/scheme.h"

/* Which items a run covers: the first `limit`, or a random `slice` of that many (run/slice.h), or
 * with neither all; and of those a shard. */
struct selection {
    size_t limit, slice;
    struct shard shard;
};

/* Refuses a shard that has none of these `total` items. */
bool selection_check(struct selection selection, size_t total, GError **error);

/* --against, --margin and --score-range. */
struct against_options {
    const char *run; /* NULL for a plain run */
    double margin;   /* NaN for none */
    const char *range;
};

/* What the command line asks, for all of its tasks. */
struct request {
    struct server_options servers;
    struct code_options code;
    struct selection selection;
    const char *on_error;
    size_t jobs; /* 0: the usable cores */
    bool quiet;
    new_file *per_item; /* may be NULL */

    /* For `run`. */
    const char *results;
    const char *step; /* as typed, or NULL */
    bool resume;
    struct against_options against;
    bool writes_batch; /* and so needs no judge yet */
    json_t *command;   /* all the arguments, for the record and free of secrets */

    /* For `score`. */
    const GPtrArray *references; /* paths; the first holds the items */
    const char *format;
};

/* Refuses what no task could do. */
bool request_check(const struct request *self, GError **error);

typedef struct plan {
    const struct request *request;
    task *task;
    json_t *rescore; /* the options that shape its scores, for the record; the caller sets this */
    items *set;      /* NULL where each file of outputs holds its items */
    GArray *drawn;   /* the set's order for slices; empty until one is selected */
    bool takes_all;  /* the request has a --limit or --sample that leaves out no item */
    scheme *scheme;
    struct scorer_context context;
} plan;

/* Takes the task. The items are indexed only where scorers or choices need that. For `score`, whose
 * files may have a say in the metrics, the items and the scheme wait for saved_open. */
plan *plan_new(task *loaded, const struct request *request, GError **error);
void plan_free(plan *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(plan, plan_free)

/* For `score`: opens the first file of references as the items, while the fields that the metrics
 * will read are only `wanted`; and then binds the metrics, and finds their fields in the items. */
bool plan_open_items(plan *self, field_set wanted, GError **error);
bool plan_bind(plan *self, char *const *metrics, GError **error);

/* The fields to seek in a file of outputs. */
field_set plan_output_fields(const plan *self);

/* New: the positions (size_t) of the selected items. It indexes as many items as that takes. A
 * shard with none is an error. */
GArray *plan_select(const plan *self, struct selection selection, GError **error);

/* Digests of items, added in order from zero, make the digest of the set. */
struct items_sum {
    guint64 sum;
    size_t count;
};

static inline void items_sum_add(struct items_sum *self, guint64 digest) {
    *self = (struct items_sum){self->sum * 31 + digest, self->count + 1};
}

/* Of the items that a selection's shards cover between them. It follows plan_select. */
struct items_sum plan_sum_items(const plan *self, struct selection selection);

/* New: the summary's `setup.items`: those items, and which of their fields are scored. */
char *plan_items_digest(const plan *self, struct items_sum sum);

/* Refuses, before anything is spent, what scoring would refuse whatever the outputs, given that
 * they hold these fields and that each item has this many samples. */
bool plan_check(const plan *self, field_set output_fields, size_t samples, GError **error);

/* Has each scorer that can do so try these items, as in struct trial. */
bool plan_try_scorers(const plan *self, struct trial trial, GError **error);

/* The same for the selected items, before saved outputs are scored. */
bool plan_prepare_scorers(const plan *self, GError **error);

/* Tells the scorers of an output that has arrived. Any thread; it does not block. */
void plan_offer(const plan *self, size_t position, const char *output);

/* Whether a scorer asks an endpoint. */
bool plan_has_judge(const plan *self);

bool plan_has_scorers(const plan *self);

/* Whether its scorers wait for sandboxes or a judge, and so want large chunks. */
bool plan_is_slow(const plan *self);
