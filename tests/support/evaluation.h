/*
 * Evaluations written as JSON, for the library's tests:
 *
 *     g_autoptr(evaluation) run = evaluate("f1 mcc", "{'prediction': [1, 0], 'reference': [1,
 * 1]}");
 *
 * Single quotes stand for double ones. Keys are roles, whose cells are texts, numbers, lists or
 * objects of numbers; settings; `samples`, a count for each item; and `failed`, a list of rows.
 */
#pragma once

#include "support/test.h"
#include "textmetrics.h"

typedef struct evaluation {
    char **names;
    size_t count;
    tm_settings settings;
    tm_batch batch;
    tm_evaluator *evaluator;
    const tm_result *result; /* NULL after a failure */
    tm_error error;
    json_t *input;
    GPtrArray *memory;
} evaluation;

/* New: the names, settings and batch only. Takes `input`. */
evaluation *evaluation_prepare(const char *metrics, json_t *input);

/* Evaluates the batch afresh under the current settings. Returns the result. */
const tm_result *evaluation_run(evaluation *self);

/* New, and they must succeed. The first takes `input`. */
evaluation *evaluate_json(const char *metrics, json_t *input);
evaluation *evaluate(const char *metrics, const char *input);

void evaluation_free(evaluation *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(evaluation, evaluation_free)

json_t *parse_quoted(const char *text);

/* Appends to the column `role` of an input, taking the cell. */
void add_cell(json_t *input, const char *role, json_t *cell);

/* At a path such as "f1/ci95/0", or "groups/a/n". The first may give NULL. */
const tm_node *result_node(const tm_result *result, const char *path);
double result_number(const evaluation *run, const char *path);

/* New: every key and every bit of a result. */
char *result_text(const tm_result *result);

/* Asserts a value to 1e-9 for each metric; NaN means undefined, with a reason. */
#define assert_values(metrics, input, ...)                                                         \
    assert_values_are(metrics, input, (const double[]){__VA_ARGS__},                               \
                      sizeof((const double[]){__VA_ARGS__}) / sizeof(double))
void assert_values_are(const char *metrics, const char *input, const double *values, size_t count);

/* Asserts a failure at `row` whose message holds `message`. */
void assert_refused(const char *metrics, const char *input, size_t row, const char *message);

/* New: seeded random input for random_metrics[index], with groups. */
json_t *random_input(size_t index, size_t items, size_t most_samples, guint32 seed);

/* The metrics of each kind of random input. */
enum { RANDOM_KINDS = 8 };
extern const char *const random_metrics[RANDOM_KINDS];

/* New: the lines of a file of real data, which may be gzipped. Empty lines are left out. */
char **reference_lines(const char *name);
