/* Why a reply ended, in any provider's words, and so whether it is the model's answer. */
#pragma once

#include "base/value.h"

enum ending {
    ENDING_NONE,      /* no reason was given */
    ENDING_UNKNOWN,   /* a word that is not in the table */
    ENDING_ANSWERED,  /* the model ended it */
    ENDING_TRUNCATED, /* a limit did */
    /* It is no answer: */
    ENDING_FILTERED, /* the provider withheld it */
    ENDING_FAILED,   /* the server broke down, which may pass */
    ENDING_UNUSABLE, /* the server disowns it, and will probably do so again */
};

struct finish_reason {
    enum ending ending;
    const char *stored; /* our word for it; NULL where the provider's is kept */
    const char *error;  /* from ENDING_FILTERED on: why it is no answer */
};

/* `word` may be NULL, in any letter case, and followed by details. */
struct finish_reason finish_reason_find(const char *word);

/* Why an output that ended so is no answer, or NULL when it is one. */
const char *finish_reason_error(const char *word, bool has_output);

/* The word in an output's field, which may be NULL; SGLang's is the `type` of a map. */
const char *finish_reason_word(const value *field);
