/* What the number, letter and boxed finders share: weighing a text's declarations and its last box
 * against each other. Each finder says only how it reads an answer. */
#pragma once

#include "base/tm_arena.h"
#include "reading/declaration.h"

typedef enum {
    TM_NOTHING,
    TM_FOUND,
    TM_WITHHELD /* there is an answer, but it is rejected, hedged or cut off */
} tm_finding;

typedef struct {
    const tm_search *search;
    tm_text text;
    tm_arena *arena; /* for answers that are spelt anew; the caller checks whether it failed */
} tm_inquiry;

/* Each sets *answer when it returns TM_FOUND. */
typedef struct {
    tm_finding (*read_box)(const tm_inquiry *self, tm_text content, tm_text *answer);
    /* Optional, and only to save time: whether a text is just an answer, spelt as it should be. */
    bool (*is_bare)(const tm_inquiry *self);
    /* Optional. */
    tm_finding (*read_claim)(const tm_inquiry *self, const tm_declaration *found, tm_text *answer);
    /* A part of the text that declares nothing in those ways. With `must_conclude`, it follows a
     * doubt, and only a plain conclusion counts. */
    tm_finding (*read_prose)(const tm_inquiry *self, tm_text prose, bool must_conclude,
                             tm_text *answer);
    bool joins_boxes; /* so "\boxed{5} or \boxed{6}" is its own to read, and no hedge */
} tm_finder_rules;

extern const tm_finder_rules tm_number_rules, tm_letter_rules;
