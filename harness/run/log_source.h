/* A log of outputs as a source of samples. */
#pragma once

#include "run/endings.h"
#include "run/plan.h"
#include "score/source.h"
#include "store/output_index.h"

/* Everything in it is borrowed. The caller sets the members down to `copy`. */
struct log_source {
    struct source source;
    const plan *plan;
    const GArray *chosen; /* size_t: positions */
    const output_log *log;
    const json_t *record; /* of the log's run, where that is an earlier one */
    output_index *index;
    size_t samples;   /* of each item; 0: as many as the log has for it */
    bool arriving;    /* replies may still be on their way, so their sizes are not known */
    const char *file; /* where saved outputs came from, or NULL */
    new_file *copy;   /* optional: another run's log, which gets each line under its item's id */

    gint taken; /* of `chosen` */
    struct endings endings;
};

/* `fields` are those that the outputs hold. */
struct source *log_source_start(struct log_source *self, field_set fields);
