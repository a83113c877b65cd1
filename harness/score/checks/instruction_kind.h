/* A kind of instruction: the arguments that it takes, and its check. */
#pragma once

#include "score/checks/instructions.h"

/* What an argument sets in a struct instruction. */
enum argument_use {
    AT_LEAST, /* the bounds, from a count */
    EXACTLY,
    RELATION, /* "at least", or "less than", which turns the count before it into an upper bound */
    POSITION, /* within the count before it */
    PHRASE,   /* one phrase, trimmed */
    CHARACTER,
    LANGUAGE,
    PHRASES,
};

enum { MOST_ARGUMENTS = 3 };

struct instruction_kind {
    const char *id;
    struct argument {
        const char *name; /* NULL ends the list */
        enum argument_use use;
    } arguments[MOST_ARGUMENTS + 1];
    bool ignores_case; /* it is given the text and the phrases in lower case */

    /* Either a count of some `noun`, which must be within the bounds, or a check of its own. The
     * text is not blank. */
    const char *noun;
    size_t (*count)(tm_text text);
    size_t (*count_phrase)(tm_text text, tm_text phrase);
    bool (*check)(const struct instruction *self, tm_text text, GString *why);
};

/* Ends with a NULL id. */
extern const struct instruction_kind instruction_kinds[];
