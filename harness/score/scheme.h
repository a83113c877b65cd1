/*
 * How a task is scored: its extractors, its scorers, and its metrics, each bound to the columns
 * that it reads. It is immutable once its scorers are open.
 */
#pragma once

#include "score/binding.h"
#include "score/extract/extract.h"
#include "task/choices.h"

struct scorer {
    const struct scorer_kind *kind;
    struct scorer_spec spec;
    size_t sees;    /* the extractor whose answers it marks */
    bool is_marked; /* a metric reads its marks, and not only its answers */
    void *state;    /* the kind's, once it is open */
    char *origin;   /* then, for the signatures: its kind, and the digest of its description */
};

struct scheme {
    const task *task;
    GPtrArray *extractors; /* the task's own comes first */
    GArray *scorers;       /* struct scorer: only those that a metric is bound to */
    GArray *bindings;      /* struct binding; the first ranks */
    bool by_default;       /* no metric was named, so those that need more samples may be dropped */
    field_set fields;      /* those that its metrics and scorers can read */
    key_readings keys;     /* how references name choices; the planner finds this out */
    key_readings answers;  /* how most of a file's outputs do, if any; as in run/spellings.h */
    GError *stray_key;     /* without a task: the refusal of a reference that names no choice */
    size_t maths;          /* the extractor that math_match reads, or NO_EXTRACTOR */
    json_t *sections;      /* of the built-in scorers */
};

/* Checks every scorer's section, and binds `metrics`, or the usual ones for NULL. `may_judge` lets
 * a metric such as toxicity bring its built-in judge. Borrows the task. */
scheme *scheme_new(const task *source, char *const *metrics, bool may_judge, GError **error);
void scheme_free(scheme *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scheme, scheme_free)

/* Sets *index to that of a new extractor. */
bool scheme_add_extractor(scheme *self, const struct extract_spec *spec, size_t *index,
                          GError **error);

bool scheme_open_scorers(scheme *self, struct scorer_context *context, GError **error);

/* Tells the open scorers that a run starts in this folder. */
bool scheme_begin_scorers(const scheme *self, const run_folder *folder, GError **error);

/* For marks that no task file describes, such as another tool's. Adds a scorer that is open
 * already, and returns its index. The scheme closes `state`, and borrows `name`; `origin` goes into
 * the signatures. The kind needs only `name`, `role`, `score` and `close`. */
size_t scheme_adopt_scorer(scheme *self, const struct scorer_kind *kind, const char *name,
                           void *state, const char *origin);

static inline struct scorer *scheme_scorer(const scheme *self, size_t index) {
    return &g_array_index(self->scorers, struct scorer, index);
}

static inline const struct binding *scheme_binding(const scheme *self, size_t index) {
    return &g_array_index(self->bindings, struct binding, index);
}

/* Whether a metric is defined over an item's several samples, as pass@k is. */
bool scheme_counts_samples(const scheme *self);

/* Whether references are read as keys to choices, where samples have these fields. */
bool scheme_reads_keys(const scheme *self, field_set fields);
