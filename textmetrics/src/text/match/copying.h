/* What a text repeats of itself, and what it copies from a source. The source's symbols are
 * numbered as a reference's words are, so those that the text lacks are 0. */
#pragma once

#include "text/match/match.h"

/* Of the text's n-grams of one order. Each is counted once, however often it occurs. */
typedef struct {
    size_t distinct, repeated;
    size_t novel; /* the source lacks them */
} tm_ngram_kinds;

/* Element n - 1 is for n-grams. */
bool tm_sort_ngrams(tm_workspace *workspace, tm_sequence text, tm_sequence source, size_t alphabet,
                    size_t max_order, tm_ngram_kinds *kinds);

/* The sums of the fragments' lengths, and of their squares. */
typedef struct {
    size_t words;
    uint64_t squares;
} tm_fragments;

/* Grusky, Naaman and Artzi's extractive fragments. From the text's first word on, it takes the
 * longest run that the source has too, and goes on after it. */
bool tm_find_fragments(tm_workspace *workspace, tm_sequence text, tm_sequence source,
                       size_t alphabet, tm_fragments *fragments);
