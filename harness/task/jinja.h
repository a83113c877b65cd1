/*
 * Recognises the logic of Jinja and Handlebars, which templates do not run. Prompts and tests are
 * also full of code, JSON and LaTeX, so braces that could well be one of those are left alone.
 */
#pragma once

#include "base/error.h"

/* Checks a stretch of a template that holds no placeholder. */
bool jinja_refuse(const char *text, size_t size, GError **error);

/* Checks what looks like a placeholder's path, since a column's name may hold spaces and dashes. */
bool jinja_refuse_path(const char *path, GError **error);
