/* An answer to a question of mathematics, read once and then compared with any number of others. */
#pragma once

#include "maths/formula.h"
#include "maths/quantity.h"

/* For one thread. Zeroed, it is ready. Empty the arena when its answers are no longer needed. */
typedef struct {
    tm_arena arena;
    tm_calculator calculator;
} tm_maths;

void tm_maths_release(tm_maths *self);

/* Set `text` and zero the rest, which is filled when a comparison needs it. */
typedef struct {
    tm_text text; /* empty where there is no answer */
    struct tm_way {
        bool is_read;
        const tm_token *tokens;    /* NULL for a text past the limit */
        const tm_formula *formula; /* NULL also where the tokens make none */
    } ways[2];                     /* the usual one first, as in tm_reading */
    bool is_ambiguous, is_boxed;
} tm_math_answer;

/* The answer that an output gives to a question with this reference, or none. */
tm_math_answer tm_read_math_output(tm_maths *self, tm_text output, tm_math_answer *reference);

/* No answer equals nothing. Check self->arena.failed afterwards. */
bool tm_same_math_answer(tm_maths *self, tm_math_answer *answer, tm_math_answer *reference);

/* Where one value is asked for, "5 or 7" and an unboxed "I don't know" have no vote. */
bool tm_math_answer_votes(tm_maths *self, tm_math_answer *answer, tm_math_answer *reference);
