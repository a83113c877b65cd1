/* Porter's stemmer, as NLTK's default mode has it. */
#pragma once

#include "text/workspace.h"

/* Stems a lower-case ASCII word of three or more letters and digits in place, and returns its new
 * size, which is never greater. */
size_t tm_porter_stem(uint8_t *letters, size_t size);

/* Stems the ASCII words of four or more characters, as rouge-score does. */
void tm_stem_words(tm_workspace *workspace, tm_words words);
