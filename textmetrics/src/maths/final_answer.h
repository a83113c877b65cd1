/* Where an output gives its final answer. The text holds no reasoning. */
#pragma once

#include "textmetrics.h"

/*
 * In this order: the last box, with any boxes that stand right before it; a declaration such as
 * "the answer is 5"; a text that is only a formula; a closing statement such as "So the area is 5."
 * From a text that was `cut_off`, only a box or a declaration that ends before the cut counts.
 *
 * Returns the part of the text, which is empty for none. Asking again of that part gives the same.
 */
tm_text tm_final_answer(tm_text text, bool cut_off);

/* A reference is a formula, or a worked solution that ends in a box or after "####". */
tm_text tm_reference_answer(tm_text reference);

/* Of the boxes that such a part holds, those which make one answer: the last, with those that "or"
 * joins to it, since that is a hedge. With `several`, all of them. */
tm_text tm_answering_boxes(tm_text part, bool several);
