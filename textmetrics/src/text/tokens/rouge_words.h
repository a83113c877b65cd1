/* ROUGE's words and sentences. */
#pragma once

#include "text/tokens/scan.h"

/*
 * With `compat`, lower-cased runs of ASCII letters and digits, and sentences that end at newlines.
 * Otherwise case-folded runs of any letters and digits with their marks, a word for each letter in
 * scripts written without spaces, and sentences that also end at their punctuation and at markers
 * such as <n>. `sentences` may be NULL.
 */
bool tm_rouge_words(tm_workspace *workspace, tm_text text, bool compat, tm_words *words,
                    tm_sentences *sentences);

/* The sentences of a lower-case text that has been split into `words`. */
bool tm_find_sentences(const tm_scan *scan, tm_words words, bool newlines_only,
                       tm_sentences *sentences);
