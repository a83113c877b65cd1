/* Two systems' statistics on the items that both have, in one order: what a paired test needs. */
#pragma once

#include "store/statistics.h"

/* Below this p-value a difference is called real. */
#define SIGNIFICANCE 0.05

typedef struct pairing {
    const statistics *base, *candidate;
    statistics *selections[2]; /* what those point to where items had to be left out or moved */
} pairing;

/* Borrows finished statistics of the same measures. Two without ids are taken to hold the same
 * items. Any thread. */
pairing *pairing_new(const statistics *base, const statistics *candidate, GError **error);
void pairing_free(pairing *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(pairing, pairing_free)

/* The test's texts are static. */
bool pairing_test(const pairing *self, size_t measure, tm_comparison *test, GError **error);
