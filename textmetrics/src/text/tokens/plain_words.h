/* Tokenisers that depart only a little from splitting at whitespace. */
#pragma once

#include "text/tokens/scan.h"

/* A lone no-break space, as in "10 000", does not separate words. */
bool tm_wer_words(tm_workspace *workspace, tm_text text, tm_words *words);

/* jiwer's: a tab or other unusual space separates words only beside further whitespace. */
bool tm_jiwer_words(tm_workspace *workspace, tm_text text, tm_words *words);

/* chrF++'s: a word sheds one ASCII punctuation mark, from its end or else from its start. */
bool tm_chrf_words(tm_workspace *workspace, tm_text text, tm_words *words);
