/*
 * Errors are GErrors whose code is the program's exit status. A message names the file, line and
 * cause, and what to do; it starts in lower case and has no final full stop.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum status {
    STATUS_DONE = 0,
    STATUS_FAILURE = 1,    /* the machine or a service let us down */
    STATUS_BAD_INPUT = 2,  /* the user can mend the command or a file */
    STATUS_INCOMPLETE = 3, /* some samples have no output or no verdict */
    STATUS_GATE = 4,
};

/* Each of these sets the error and returns false. */
bool fail(GError **error, enum status status, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool fail_with(GError **error, enum status status, const char *format, va_list arguments)
    G_GNUC_PRINTF(3, 0);
#define bad_input(error, ...) fail(error, STATUS_BAD_INPUT, __VA_ARGS__)

/* "cannot ACTION PATH: " and errno's text. */
bool fail_errno(GError **error, enum status status, const char *action, const char *path);

/* "unknown KIND 'NAME'", with the nearest of the NULL-terminated `known`, or else all of them. */
bool fail_unknown(GError **error, const char *kind, const char *name, const char *const *known);

/* The ending of a counted noun in a message. */
#define PLURAL(count) ((count) == 1 ? "" : "s")

/* The exit status for an error; one from another library is a failure. */
enum status error_status(const GError *error);
