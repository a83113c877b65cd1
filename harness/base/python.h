/* Runs one of assay's own scripts under the user's Python, for a job that no C library does. */
#pragma once

#include "base/file.h"

/* The interpreter where none is named, which is sought on PATH. */
#define PYTHON "python3"

/* The interpreter for the user's code: `option`, else the one that ASSAY_PYTHON names, else NULL.
 */
const char *python_chosen(const char *option);

/* The one that ASSAY_PYARROW_PYTHON names, else as above. pipx keeps pyarrow, which the wheel
 * brings, apart from the user's packages. python/_assay_command.py sets both variables. */
const char *python_with_pyarrow(void);

struct python_launch {
    const char *script;
    const char *interpreter;      /* NULL: PYTHON */
    const char *const *variables; /* patterns of further ones that it gets; ends with NULL */
    const char *withheld[2];      /* variables that it never gets; either may be NULL */
    const char *without_python;   /* the error's message where PYTHON is not found */
};

/*
 * Runs the script to its end, with `input` as its standard input and its standard output written to
 * `output`. It gets only the variables by which Python finds its packages, so no API key, and it
 * imports nothing from the working folder.
 *
 * A script fails by exiting with an `enum status`, and its last line on standard error is then the
 * error's message.
 */
bool python_run(const struct python_launch *launch, int input, new_file *output, GError **error);

/* ---- A script that stays to answer questions ------------------------------------------------ */

/* It reads lines from its standard input until that ends, and fails as above. */
typedef struct python_child python_child;

python_child *python_start(const struct python_launch *launch, GError **error);

/* Waits for it to end. */
void python_child_free(python_child *self);

/* Sends whole lines. */
bool python_send(python_child *self, const GString *lines, GError **error);

/* Its next line, with the newline, which lasts until the next call; NULL once it has failed. */
const char *python_receive(python_child *self, GError **error);
