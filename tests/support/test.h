/*
 * Shared by every suite. A test_*.c file defines add_tests(); each test then runs in a process of
 * its own, inside an empty folder that is removed afterwards. tests/lint/cases.py checks that
 * add_tests() leaves none out, and that a loop over a table takes its bound from the table.
 */
#pragma once

#include "base/json.h"

#include <check.h>

void add_tests(TCase *tests);

/* Writes a file in the test's folder, making its parent folders. */
void write_file(const char *path, const char *text);

/* The same, for JSON that is written with ' for ". */
void write_json(const char *path, const char *text);

/* New: a file's text. */
char *read_file(const char *path);

/* New: the path of a file of real data under ASSAY_REFERENCE_DATA. */
char *reference_data(const char *name);

/* Ends a test that cannot run here. It is reported with the reason, and is no pass. */
_Noreturn void skip_test(const char *reason);

/* The same, but with CI=true the test fails, since ./dev installs what it lacks. */
_Noreturn void skip_unless_in_ci(const char *reason);

/* Each may skip the test. */
void need_reference_data(void);
void need_sandbox(void);
void need_command(const char *command); /* which must succeed */
void skip_if_sanitized(const char *why);

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
enum { IS_SANITIZED = 1 };
#else
enum { IS_SANITIZED = 0 };
#endif

typedef struct outcome {
    int status; /* the exit status, or 128 plus the signal */
    char *out, *err;
} outcome;

/* Runs a command with sh, in the test's folder, with the built `assay` first on PATH. */
outcome *shell(const char *format, ...) G_GNUC_PRINTF(1, 2);
void outcome_free(outcome *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(outcome, outcome_free)

/* New: the first line, parsed, of a command that must succeed. */
json_t *shell_json(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Asserts a command's exit status, and that its standard error holds `message`. */
void assert_fails(const char *command, int status, const char *message);

/* The number at a path, which must be there. */
double number_at(const json_t *value, const char *path);

#define assert_contains(text, part)                                                                \
    ck_assert_msg(strstr((text), (part)), "'%s' is not in:\n%.2000s", (part), (text))
