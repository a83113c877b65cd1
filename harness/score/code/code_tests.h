/* The sandbox stage: turns an output into a program, runs the task's `tests`, gives a verdict. */
#pragma once

#include "data/items.h"
#include "task/task.h"

/* The command line's sandbox options. */
struct code_options {
    const char *language;
    const char *python;
    double timeout; /* NaN: the task's */
    bool unsafe_no_sandbox;
};

typedef struct code_tests code_tests;

/* Checks the task's `tests`, the toolchain and the sandbox before any work. Borrows its
 * arguments. `extract` is false for --extract none. */
code_tests *code_tests_new(const task *self, const items *set, const struct code_options *options,
                           bool extract, size_t jobs, GError **error);
void code_tests_free(code_tests *tests);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(code_tests, code_tests_free)

/* New: the language, tests and limits, which decide verdicts and so go into signatures. */
json_t *code_tests_describe(const code_tests *tests);

/* New: the layers of confinement in force, for the run's record. */
json_t *code_tests_layers(const code_tests *tests);

struct code_sample {
    size_t item;
    const char *output; /* without reasoning */
    /* Set by code_tests_run; the caller frees `code` and `detail`. */
    const char *verdict; /* static: "passed", "failed", "compile_error", "timed_out", ... */
    bool passed;
    bool fault;   /* the sandbox failed, which says nothing of the model */
    char *code;   /* what was extracted; NULL when the output holds no code */
    char *detail; /* the end of the error output, as valid UTF-8; may be NULL */
};

/* Runs the samples on all jobs and waits. Identical programs run once. Any thread. */
bool code_tests_run(code_tests *tests, struct code_sample *samples, size_t count, GError **error);

/* Starts a sample that code_tests_run will ask about later. It does not block. Any thread. */
void code_tests_offer(code_tests *tests, size_t item, const char *output);

/* Shows that the task's solutions pass and that an empty answer fails, on the `count` items
 * listed. The error names those that do not. */
bool code_tests_check(code_tests *tests, const size_t *chosen, size_t count, bool quiet,
                      GError **error);
