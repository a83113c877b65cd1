/* The words of a short answer. */
#pragma once

#include "text/tokens/scan.h"

/* As SQuAD's script has them: in lower case, without ASCII punctuation, "a", "an" and "the". */
bool tm_squad_script_words(tm_workspace *workspace, tm_text text, tm_words *words);

/* The same for any script: case-folded, without any punctuation, and with a word for each letter
 * in scripts written without spaces. */
bool tm_squad_words(tm_workspace *workspace, tm_text text, tm_words *words);
