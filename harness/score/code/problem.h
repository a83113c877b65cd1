/* A task's `tests`, and what they become for one item. docs/code.md describes the keys. */
#pragma once

#include "score/code/cases.h"
#include "score/code/code_tests.h"
#include "score/code/extraction/frame.h"
#include "score/code/support_files.h"
#include "score/code/toolchain.h"

typedef struct test_plan {
    const task *source;
    const items *set;
    const json_t *spec;
    char *before, *after; /* the program's template on each side of {{code}} */
    const char *solution; /* a template; NULL when there is none in this language */
    support_files *files;
    toolchain *toolchain;
    syntax *syntax;
    double seconds;
    size_t memory_mb;
    bool extract;
} test_plan;

/* Checks the keys, then the toolchain, then that every item has the fields that they name. */
test_plan *test_plan_new(const task *source, const items *set, const struct code_options *options,
                         bool extract, GError **error);
void test_plan_free(test_plan *plan);

/* New: all of it that can change a verdict. */
json_t *test_plan_describe(const test_plan *plan);

/* Immutable and counted, so threads may share one. */
typedef struct problem {
    const test_plan *plan;
    size_t item;
    char *starter, *before, *after;
    char *stub;     /* the starter with an empty body, for an output that holds no code */
    char *solution; /* may be NULL */
    cases *cases;   /* may be NULL */
    GArray *files;  /* those made from the item */
    frame *frame;
} problem;

problem *problem_new(const test_plan *plan, size_t item, GError **error);
problem *problem_ref(problem *self);
void problem_unref(problem *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(problem, problem_unref)

/* New: what an output puts in place of {{code}}; NULL when it holds no code. */
char *problem_code(const problem *self, const char *output);

/* Runs the tests on `code`, and waits. */
void problem_run(const problem *self, const char *code, sb_box *box, struct sb_result *result);
