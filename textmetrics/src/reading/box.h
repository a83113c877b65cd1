/* LaTeX's \boxed{}, where a model puts its final answer. */
#pragma once

#include "textmetrics.h"

typedef enum {
    TM_NO_BOX,
    TM_WHOLE_BOX,
    TM_CUT_BOX /* it never closes, so the output was cut off inside its answer */
} tm_box_state;

typedef struct {
    tm_text content;         /* trimmed; of the innermost box, where one holds another */
    const char *start, *end; /* of the command with its braces */
} tm_box;

/* The last box that holds anything. For the one before it, ask again of the text up to `start`.
 * The time is linear in the size of the text. */
tm_box_state tm_last_box(tm_text text, tm_box *box);
