/* Tests that are pairs of standard input and expected output: a task's `tests.cases`. */
#pragma once

#include "task/task.h"

#include <sandbox.h>

typedef struct cases {
    GArray *list;        /* struct sb_case, pointing into `texts` */
    GPtrArray *accepted; /* for each case, a GPtrArray of the outputs that pass */
    GStringChunk *texts;
    double tolerance; /* NaN: numbers are compared as words */
    bool ignore_case, exact;
} cases;

/* Checks the task's `tests.cases`, if it has them. */
bool cases_check_keys(const task *source, GError **error);

/* The cases of one item, of which there must be at least one. */
cases *cases_new(const json_t *spec, const json_t *record, GError **error);
void cases_free(cases *self);

/* For sb_program.accept, with the cases as context. */
bool cases_accept(void *context, size_t index, struct sb_text output);
