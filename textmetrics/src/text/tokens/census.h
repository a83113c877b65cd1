/* How much of a text is in scripts written without spaces, for choosing how to split it. */
#pragma once

#include "textmetrics.h"

/* Runs store these numbers. */
typedef enum {
    TM_SPACED,
    TM_CHINESE,
    TM_OTHER_UNSPACED /* Japanese, Thai, Lao, Tibetan, Burmese, Khmer and the like */
} tm_script;

/* What most of some texts is in. Comparing with the spaces leaves room for Latin names in Chinese,
 * and for a Chinese name in English. */
tm_script tm_script_of(const tm_text *texts, size_t count);
