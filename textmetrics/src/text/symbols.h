/* Texts as numbers: what tokens/ makes and match/ compares. */
#pragma once

#include "textmetrics.h"

#include <stdint.h>

typedef struct {
    const uint32_t *ids;
    size_t count;
} tm_sequence;

/*
 * A prediction and its references. The prediction's ids run from 1 to below `alphabet`, and equal
 * words or characters share one.
 * A reference's symbol that the prediction lacks gets an id that the prediction never has: 0, for
 * words.
 */
typedef struct {
    tm_sequence prediction;
    tm_sequence *references;
    size_t reference_count;
    size_t alphabet;
} tm_symbols;

/* Sentence i is the symbols starts[i] to starts[i + 1] - 1. None is empty. */
typedef struct {
    const uint32_t *starts;
    size_t count;
} tm_sentences;

static inline tm_sequence tm_sentence(tm_sequence text, tm_sentences sentences, size_t index) {
    uint32_t start = sentences.starts[index];
    return (tm_sequence){text.ids + start, sentences.starts[index + 1] - start};
}

/* The edits that a distance counts. */
typedef enum {
    TM_INDEL,       /* insertions and deletions */
    TM_LEVENSHTEIN, /* and substitutions */
    TM_OSA          /* and swaps of neighbours, which are not edited again */
} tm_edits;
