/* Two systems' scores on the items that both have, in one order: what a paired test needs. */
#pragma once

#include "score/scoring.h"

/* Below this p-value a difference is called real. */
#define SIGNIFICANCE 0.05

typedef struct pairing {
    const scores *base, *candidate;
    scores *selections[2]; /* what those point to when the items differed */
} pairing;

/* Borrows the scores. Two without ids are taken to hold the same items. Any thread. */
pairing *pairing_new(const scores *base, const scores *candidate, GError **error);
void pairing_free(pairing *pair);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(pairing, pairing_free)

/* The test's texts are static. */
bool pairing_test(const pairing *pair, size_t metric, tm_comparison *test, GError **error);

/* New: maps each id, borrowed, to its position. Read it with id_position. */
GHashTable *id_index(const GPtrArray *ids);
bool id_position(GHashTable *index, const char *id, size_t *position);
