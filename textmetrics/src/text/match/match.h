/* What sequences of symbols have in common. Each function is exact for sequences of any length. */
#pragma once

#include "text/workspace.h"

enum { TM_MAX_ORDER = 9 };

/* Element n - 1 is for n-grams. */
typedef struct {
    uint32_t of_order[TM_MAX_ORDER];
} tm_ngram_hits;

static inline size_t tm_ngram_count(size_t symbols, size_t order) {
    return symbols >= order ? symbols - order + 1 : 0;
}

/*
 * The prediction's n-grams, up to `max_order`, that each reference holds, counting none more often
 * than the reference has it. `pooled`, which may be NULL, allows each as often as any one has it.
 */
bool tm_match_ngrams(tm_workspace *workspace, const tm_symbols *symbols, size_t max_order,
                     tm_ngram_hits *by_reference, tm_ngram_hits *pooled);

/* The fewest edits that turn one sequence into the other. */
bool tm_edit_distance(tm_workspace *workspace, tm_edits edits, tm_sequence a, tm_sequence b,
                      size_t alphabet, size_t *distance);

/* The length of a longest common subsequence. */
bool tm_lcs_length(tm_workspace *workspace, tm_sequence a, tm_sequence b, size_t alphabet,
                   size_t *length);

typedef struct {
    tm_sequence symbols;
    tm_sentences sentences;
} tm_passage;

/* ROUGE-Lsum's hits: the reference's symbols that lie on the longest common subsequence of their
 * sentence with some predicted sentence, counting none more often than the prediction has it. */
bool tm_union_lcs(tm_workspace *workspace, tm_passage prediction, tm_passage reference,
                  size_t alphabet, size_t *hits);

/* The ordered pairs, at most `reach` positions apart, that the sequences share. */
bool tm_match_skip_bigrams(tm_workspace *workspace, tm_sequence prediction, tm_sequence reference,
                           size_t alphabet, size_t reach, size_t *hits);

/* The symbols that the sequences share. */
bool tm_match_unigrams(tm_workspace *workspace, tm_sequence prediction, tm_sequence reference,
                       size_t alphabet, size_t *hits);
