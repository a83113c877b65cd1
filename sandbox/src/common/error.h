#pragma once

#include <sandbox.h>

/* Each of these sets the error and returns false. The second appends errno's text. */
bool sb_fail(struct sb_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool sb_fail_errno(struct sb_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* For a system call's result: false, with "cannot ACTION: " and errno's text, if it is negative. */
bool sb_check(long result, const char *action, struct sb_error *error);
