/* Letters that stand alone in a text, and so may name a choice. */
#pragma once

#include "reading/lexicon.h"

typedef struct {
    int choice;      /* from 0 */
    tm_text span;    /* with the brackets, bold and formula marks around it */
    char closer;     /* the ')', '.' or ':' that makes it a label; or 0 */
    bool is_capital; /* a Latin one; other letters are often words, so they need more proof */
} tm_mention;

/* Each call finds only letters of the first `choices`. */

/* The next capital from `at` on. */
bool tm_next_mention(tm_text text, const char *at, int choices, tm_mention *found);

/* The letter that stands at `at`, in any wrapping: "**(b)**", "$\text{B}$", "option B", "ب". */
bool tm_leading_mention(tm_text text, const char *at, int choices, tm_mention *found);

/* The letter that is offered straight after this one, as in "A or C", "A, C" and "A/C". */
bool tm_rival_mention(tm_text text, const tm_mention *first, int choices, tm_mention *rival);

/* Whether no more of its sentence follows a mention. */
bool tm_is_last_in_sentence(tm_text text, const tm_mention *self);

/* Whether a label only starts a walk through the choices: "A. ... B. ...". */
bool tm_starts_walk(tm_text text, const tm_mention *label, int choices);
