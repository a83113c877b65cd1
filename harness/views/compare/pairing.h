/* Two systems' statistics on the items that both have, in one order: what a paired test needs. */
#pragma once

#include "store/statistics.h"

#include <math.h>

/* Below this p-value a difference is called real. */
#define SIGNIFICANCE 0.05

typedef struct pairing {
    const statistics *base, *candidate;
    statistics *selections[2]; /* what those point to where items had to be left out or moved */
} pairing;

/* Fills a zeroed struct. It borrows finished statistics of the same measures. Two without ids are
 * taken to hold the same items. Any thread. */
bool pairing_init(pairing *self, const statistics *base, const statistics *candidate,
                  GError **error);
void pairing_clear(pairing *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(pairing, pairing_clear)

/* The test's texts are static. */
bool pairing_test(const pairing *self, size_t measure, tm_comparison *test, GError **error);
