/* From words or characters to symbols. Element 0 of each array is the prediction, and the others
 * are its references. */
#pragma once

#include "text/workspace.h"

bool tm_intern_words(tm_workspace *workspace, const tm_words *texts, size_t count,
                     tm_symbols *symbols);

typedef enum { TM_KEEP_SPACES, TM_DROP_SPACES } tm_spaces;

bool tm_intern_characters(tm_workspace *workspace, const tm_text *texts, size_t count,
                          tm_spaces spaces, tm_symbols *symbols);
