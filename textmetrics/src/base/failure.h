/* Filling a tm_error. Each function returns false, for the caller to return in turn. */
#pragma once

#include "textmetrics.h"

#include <stdarg.h>

/* A fault of no one role or row. */
bool tm_fail(tm_error *error, tm_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool tm_vfail(tm_error *error, tm_status status, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));
bool tm_out_of_memory(tm_error *error);

/* The arguments of "%.*s" for the start of a valid text, cut between characters. */
#define TM_EXCERPT(text) tm_excerpt_size(text), (text).data ? (text).data : ""
int tm_excerpt_size(tm_text text);
