/* Runs one of assay's own scripts under the user's Python, for a job that no C library does. */
#pragma once

#include "base/file.h"

/* The interpreter, which is sought on PATH. */
#define PYTHON "python3"

/*
 * Runs `script` to its end, with `input` as its standard input and its standard output written to
 * `output`. It gets only the variables by which Python finds its packages, so no API key, and it
 * imports nothing from the working folder.
 *
 * A script fails by exiting with an `enum status`, and its last line on standard error is then the
 * error's message. Where there is no Python, the message is `without_python`.
 */
bool python_run(const char *script, int input, new_file *output, const char *without_python,
                GError **error);
