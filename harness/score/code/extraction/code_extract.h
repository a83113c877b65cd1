/* Finds the code in a model's output. docs/code.md gives the rules. */
#pragma once

#include "score/code/extraction/frame.h"

/* New: the starter completed by the output's answer; NULL when the output holds no code. Takes time
 * in proportion to the output. */
char *code_extract(const frame *around, const char *output);
