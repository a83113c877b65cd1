/* What a task's name says of it. */
#pragma once

#include <glib.h>
#include <string.h>

/* A variant of a task is run and stored as a task of its own, whose name is TASK@VARIANT. */
#define VARIANT_MARK "@"

/* New: the task that a name is a variant of, which is the name itself where it is none. */
static inline char *variant_task(const char *name) {
    return g_strndup(name, strcspn(name, VARIANT_MARK));
}
