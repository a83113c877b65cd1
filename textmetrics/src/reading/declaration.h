/*
 * Where a text declares its answer: "the answer is", "Final Answer:", an <answer> tag or "####", in
 * any language of lexicon.h. A model may change its mind, so they are found from the last back:
 *
 *     for (tm_declaration found = {0}; tm_previous_declaration(text, &found);)
 *         if (found.stance == TM_ASSERTED) ... found.claim ...
 *
 * The whole loop takes time linear in the text, and one step reads back no further than it must.
 */
#pragma once

#include "reading/lexicon.h"

typedef enum {
    TM_ASSERTED,
    TM_REJECTED,  /* "the answer is not 5", "a wrong answer is 5" */
    TM_HEDGED,    /* "the answer is either", "is the answer 5?", "the answer is unknown" */
    TM_SUPPOSED,  /* "if the answer is 5" */
    TM_WITHDRAWN, /* "The answer is 5. Wait, that's wrong." */
    TM_CUT_OFF    /* the text ends where the answer should start */
} tm_stance;

typedef enum {
    TM_SENTENCE, /* "the answer is" */
    TM_LABEL,    /* "Answer:", or a heading. It may head a whole worked solution. */
    TM_TAG,      /* "<answer>" */
    TM_MARKER    /* GSM8K's "####" */
} tm_declaration_form;

typedef struct {
    const char *start; /* of the answer word or the marker */
    /* From where the answer starts to the end of its sentence, line or tag, without the full stop
     * or the emphasis around it. It may be any words: "the answer is correct" claims "correct". A
     * claim of "5 or 6" is TM_ASSERTED, since only its reader knows whether those differ. */
    tm_text claim;
    tm_stance stance;
    tm_declaration_form form;
    const tm_language *language;
    bool is_final;       /* "final answer" */
    bool is_approximate; /* "is about" */
    bool is_tentative;   /* "might be" */
    bool is_bound;       /* "is at least", which is TM_HEDGED */
    bool is_open;        /* nothing follows the claim, so a token limit may have cut it short */
} tm_declaration;

/* Replaces *found, which is zeroed at first, by the declaration before it. False at the start. */
bool tm_previous_declaration(tm_text text, tm_declaration *found);
