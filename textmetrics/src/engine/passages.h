/*
 * A few documents are too few units for an interval or a test of a language model's loss, so long
 * ones are cut into passages, which are the units in their place.
 *
 * A passage is an equal share of its document's tokens, and is given an equal share of its words
 * and bytes. A document has 1, 2, 4 and so on of them. Two tokenisers thus cut it at about the same
 * places, and where one makes more passages, neighbours join to match the other's.
 */
#pragma once

#include "stats/moments.h"

enum {
    TM_FEW_DOCUMENTS = 9,  /* any more are the units themselves */
    TM_MAX_PASSAGES = 32,  /* of a document; longer passages depend less on their neighbours */
    TM_PASSAGE_TOKENS = 32 /* at least */
};

typedef struct {
    size_t passages;
    double losses[TM_MAX_PASSAGES]; /* in nats */
} tm_cut;

/* What one metric keeps of its items, while they are few. */
typedef struct {
    size_t count;
    struct tm_document {
        tm_cut cut;
        double size; /* in the metric's tokens, words or bytes */
        uint32_t group;
    } list[TM_FEW_DOCUMENTS];
} tm_documents;

/* Whether a metric's statistics are a document's loss and its size. */
static inline bool tm_weighs_documents(const tm_instance *metric) {
    return metric->reads & TM_ROLE(TM_LOGPROBS);
}

/* The item whose samples are `rows` rows of a slice, from `first`. Their log-probabilities have
 * been checked. Only a document with one sample is cut. */
tm_cut tm_cut_document(tm_slice *slice, size_t first, size_t rows);

/* Adds an item with these statistics. */
void tm_documents_add(tm_documents *documents, const tm_cut *cut, const double *stats,
                      uint32_t group);

typedef struct {
    size_t count;
    double standard_error;
    double deviations[TM_FEW_DOCUMENTS * TM_MAX_PASSAGES]; /* as in tm_moments_deviation */
} tm_passages;

/* Those of a group's documents, or with TM_NO_ID of all. With `rival`, the same documents under
 * another model, each has no more passages than it has there. False when none is cut. */
bool tm_find_passages(const tm_instance *metric, const tm_documents *documents,
                      const tm_documents *rival, uint32_t group, tm_passages *passages);
