/* One pass of a join as a source of samples. */
#pragma once

#include "data/join/join.h"
#include "run/endings.h"
#include "run/plan.h"
#include "score/source.h"

struct join_source {
    struct source source;
    join *files;
    const scheme *rules;
    struct selection selection;
    const GArray *slice; /* from slice_take, where the selection has one */
    new_file *log;       /* receives each output as it is scored; may be NULL */
    gint64 log_size;
    struct endings endings;
    struct items_sum sum; /* with a log: of the items so far, those of other shards too */
};

/* It borrows its arguments, and holds nothing to free. */
struct join_source join_source(join *files, const scheme *rules, struct selection selection,
                               const GArray *slice, new_file *log);
