/* How much of a text is in scripts written without spaces, for choosing how to split it. */
#pragma once

#include "textmetrics.h"

typedef struct {
    size_t chinese;        /* characters, which Japanese has too */
    size_t other_unspaced; /* characters of kana, Thai, Lao, Tibetan, Burmese, Khmer and the like */
    size_t spaces;
} tm_census;

/* The sums over some texts. All are 0 if a quick look shows that the first two are. */
tm_census tm_take_census(const tm_text *texts, size_t count);
