/* TER's edits: those of Levenshtein's distance, and shifts, which move a phrase for one edit. */
#pragma once

#include "text/workspace.h"

/* The least number is too hard to find, so this is sacreBLEU's greedy search, with its limits. */
bool tm_edits_with_shifts(tm_workspace *workspace, tm_sequence prediction, tm_sequence reference,
                          size_t *edits);
