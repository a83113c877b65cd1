/* What the words of `assay run` come to: an assignment for each task, variant and model. */
#pragma once

#include "cli/suite/assignment.h"
#include "cli/suite/ledger.h"

typedef struct assignments {
    GPtrArray *all; /* by task, then model, then variant */
    GPtrArray *suites;
    bool has_suite;    /* one of the words is more than a task */
    bool picks_models; /* the command line has left out models of a suite's */
    arena memory;
} assignments;

/* Reads the suites, and gives `command` their keys for the whole command, which it must not
 * outlive. It is zeroed before, and cleared afterwards either way. */
void assignments_read(assignments *self, struct run_options *command, const GPtrArray *words,
                      problems *found);

/* Then fills `all`, with those that have no problem. */
void assignments_expand(assignments *self, const struct run_options *command, ledger *given,
                        problems *found);

void assignments_clear(assignments *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(assignments, assignments_clear)
