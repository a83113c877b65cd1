/* What a task's name says of it. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* A variant of a task is run and stored as a task of its own, whose name is TASK@VARIANT. */
#define VARIANT_MARK "@"

/* New: the task that a name is a variant of, which is the name itself where it is none. */
static inline char *variant_task(const char *name) {
    return g_strndup(name, strcspn(name, VARIANT_MARK));
}

/* Whether two names differ, and only in their variants. */
static inline bool are_variants(const char *name, const char *other) {
    size_t size = strcspn(name, VARIANT_MARK);
    return strcmp(name, other) != 0 && size == strcspn(other, VARIANT_MARK) &&
           strncmp(name, other, size) == 0;
}
