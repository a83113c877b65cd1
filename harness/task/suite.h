/*
 * A suite: tasks, the models to run them on, and options for either. This is its shape alone; the
 * options' keys are read in cli/, which has their table. docs/suites.md describes the file.
 */
#pragma once

#include "task/task.h"

enum layer_kind { LAYER_TASK, LAYER_MODEL, LAYER_TOP, LAYER_INNER_TOP };

/* One mapping of options. Relative paths start at its file's folder. */
struct layer {
    enum layer_kind kind;
    struct section keys; /* its content may be a bare name, which holds none */
};

/* Whether a key is the suite's own, such as `tasks`, and so no option. */
bool layer_owns_key(const struct layer *self, const char *key);

/* Where a path in the layer leads. An address stays as it is. */
const char *layer_path(const struct layer *self, const char *path, arena *memory);

struct suite_task {
    const char *file;      /* for task_load, or lm-eval:NAME */
    const char *written;   /* the same, as the user wrote it */
    const char *own_name;  /* that the file gives it */
    const char *name;      /* that its runs are stored under */
    const json_t *telling; /* the keys that this name spells out; may be NULL */
    json_t *variants;      /* its file's; may be NULL */
    struct place place;    /* empty for a task of the command line */
    GPtrArray *layers;     /* its entries and their suites' tops, outermost first */
};

struct suite_model {
    const char *name;
    struct layer layer;
};

typedef struct suite {
    const char *name, *description;
    const struct layer *top; /* NULL for a task that stands alone */
    GArray *tasks;           /* struct suite_task, with the suites that it lists unfolded */
    GArray *models;          /* struct suite_model */
    arena memory;
    json_t *files; /* what the sections point into */
} suite;

/* `name` is a built-in name or a path. A task gives a suite of one. A listed task that cannot be
 * read is left for task_load to refuse. */
suite *suite_load(const char *name, GError **error);
void suite_free(suite *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(suite, suite_free)
