/*
 * textmetrics._core, the extension under the Python package. It only converts values; the
 * package's Python files shape the arguments and word the errors. _core.pyi lists what it offers.
 */
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "textmetrics.h"

#include <string.h>

/* A variable that owns a reference, or NULL, and drops it at the end of its scope. */
#define OWNED __attribute__((cleanup(drop_reference))) PyObject *

static inline void drop_reference(PyObject **object) {
    Py_XDECREF(*object);
}

/* ---- module.c ---- */

/* Raises the library's error, unless an exception is already set. Returns NULL. */
PyObject *raise_error(PyObject *module, const tm_error *error);

/* An evaluator for a tuple of metric names, or NULL with an exception set. */
tm_evaluator *new_evaluator(PyObject *module, PyObject *names, const tm_settings *settings);

/* ---- encode.c ---- */

enum { MAX_ENCODED_LENGTH = 4096, ENCODING_ROOM = 3 * MAX_ENCODED_LENGTH + 16 };

/* Writes a str of `length` characters, given ENCODING_ROOM bytes, and returns its size. It is in
 * UTF-8, or in units (see tm_plain_units) if *in_units is set and stays so; those need an even
 * address. Returns 0 for a str that is too long, or holds a surrogate or a character past U+FFFF.
 */
size_t encode_string(PyObject *string, size_t length, char *out, bool *in_units);

/* ---- column.c: Python values to a tm_column ---- */

struct vector {
    void *data;
    size_t count, capacity;
};

/* A column and all that keeps it valid while the GIL is released. Zero it before use. */
struct column {
    tm_column view;
    size_t rows;
    bool takes_units; /* set by the caller, where the evaluator does */
    struct vector texts, numbers, offsets, in_units;
    struct vector strings; /* references to the objects that `texts` points into */
    Py_buffer buffer;
    tm_text only_text; /* of a column that is one str */
};

/*
 * Reads a tuple of cells (texts, numbers, lists or dicts), which the caller keeps alive, or borrows
 * a C-contiguous buffer of float64 or int64 with one or two dimensions. Returns false with `error`
 * filled or an exception set.
 */
bool column_read(struct column *column, PyObject *values, tm_role role, tm_error *error);

/* Whether column_read can borrow this array as it is, as True or False. */
PyObject *is_readable_in_place(PyObject *module, PyObject *array);

/* As column_read, for a column of one cell, which the caller keeps alive. */
bool column_read_cell(struct column *column, PyObject *cell, tm_role role, tm_error *error);

/* Reads the texts of a column of predictions or references as the command does by default: without
 * reasoning, end tokens and <answer> tags. Give predictions their references, if there are any, as
 * they stand: see tm_ends_in_reasoning. */
void column_drop_reasoning(struct column *column, tm_role role, const tm_column *references);

void column_release(struct column *column);

/* ---- results.c: results to Python values. Each returns a new reference, or NULL. ---- */

PyObject *node_to_python(const tm_node *node);
PyObject *table_to_python(const tm_table *table);

/* Sets a key to a new reference, which it drops, and which is NULL after a failure. */
bool set_new(PyObject *dict, const char *key, PyObject *value);

/* ---- watcher.c ---- */

struct watcher {
    PyObject *report;      /* borrowed: a function of the number of items, or None */
    PyThreadState *thread; /* as saved on releasing the GIL */
    double next_look;
    bool has_raised;
};

/* For tm_settings.progress. */
bool watcher_look(void *watcher, size_t items);

/* ---- paired.c ---- */

/* A capsule for `compare`, which takes over the finished evaluator and clears the pointer. */
PyObject *keep_evaluator(tm_evaluator **evaluator);
PyObject *compare(PyObject *module, PyObject *arguments);

/* ---- answers.c, evaluate.c, pair_scorer.c ---- */

PyObject *without_reasoning(PyObject *module, PyObject *string);
PyObject *find_answer(PyObject *module, PyObject *arguments);
PyObject *finder_signature(PyObject *module, PyObject *argument);
PyObject *evaluate(PyObject *module, PyObject *arguments);
extern PyType_Spec pair_scorer_spec;
