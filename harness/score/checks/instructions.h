/*
 * The 25 kinds of instruction of IFEval (Zhou et al., 2023), which are rows of a table in
 * instruction_kind.c. An item lists the ids of its instructions, and for each a map of arguments.
 */
#pragma once

#include "base/error.h"
#include "base/value.h"
#include "score/checks/checks.h"

struct instruction {
    const char *id;
    const struct instruction_kind *kind;
    struct bounds bounds;
    size_t position;        /* of a paragraph, from 1 */
    struct phrases phrases; /* in lower case where the kind ignores case */
};

/* Checks and reads one. `arguments` may be NULL, and may be padded with empty values under the
 * names that other kinds take. It borrows from both values, and from the arena. */
bool instruction_read(const value *id, const value *arguments, arena *memory,
                      struct instruction *read, GError **error);

/* A reply, with the versions of it that have been needed so far. Set `text` and `memory`. */
struct checked_reply {
    tm_text text;
    arena *memory;
    size_t version_count;
    struct {
        tm_text text, lower;
    } versions[8];
};

enum following {
    NOT_FOLLOWED,
    /* Only without its first line, its last line or its asterisks. */
    FOLLOWED_LOOSELY,
    FOLLOWED_STRICTLY
};

/* Unless it is followed strictly, appends the reason to `why`, which may be NULL. */
enum following instruction_check(const struct instruction *self, struct checked_reply *reply,
                                 GString *why);
