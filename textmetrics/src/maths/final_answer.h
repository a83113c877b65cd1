/* Where an output gives its final answer. The text holds no reasoning. */
#pragma once

#include "reading/finder.h"

/*
 * The rules of TM_FIND_MATH. Its answer is the last box, with any boxes that stand right before it;
 * or what is declared, as in "the answer is 5"; or a text that is only a formula; or the value of a
 * closing statement such as "So the area is 5." A plain number in prose is left to the number
 * finder, which reads more languages. Asking again of an answer gives the same.
 */
extern const tm_finder_rules tm_maths_rules;

/* A reference is a formula, or a worked solution that ends in a box or after "####". */
tm_text tm_reference_answer(tm_text reference);

/* Of the boxes that such a part holds, those which make one answer: the last, with those that "or"
 * joins to it, since that is a hedge. With `several`, all of them. */
tm_text tm_answering_boxes(tm_text part, bool several);
