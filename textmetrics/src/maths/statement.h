/* The values that English sentences state, for outputs that have no box. */
#pragma once

#include "textmetrics.h"

/* Each returns a part of the text, which is empty for none. */

/* The formula that a text opens with, and any unit after it: "18 cm" of "18 cm, as shown". */
tm_text tm_opening_value(tm_text text);

/* Whether the words after a value go on to change it: "3 root 2", "2 and a half", "20% of 50". */
bool tm_is_part_of_more(tm_text text, tm_text value);

/* What one sentence states: "5" of "the area of all 3 is 5". */
tm_text tm_stated_value(tm_text sentence);

/* What the last sentences of a finished text conclude, passing over remarks and checks. They are
 * unsettled if they deny, doubt or carry on. */
tm_text tm_closing_value(tm_text text, bool *is_unsettled);

/* Whether a text is a formula or a few words, and no sentence. */
bool tm_is_bare_answer(tm_text text);

/* Whether a text ends as a sentence or a displayed formula does, or with a line such as "A: 18". */
bool tm_is_finished(tm_text text);
