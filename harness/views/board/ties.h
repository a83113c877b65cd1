/* Which entries of a board cannot be told apart. */
#pragma once

#include "score/scoring.h"

/*
 * Holm's correction, in place: the chance that any true tie gets a p-value under a level is then
 * at most that level. NaNs are not tests, and stay.
 */
void holm_adjust(double *p, size_t count);

/* New: for scores of one metric, a `count` by `count` matrix of the p-values of paired tests,
 * corrected for their number. A pair that has no test, and the diagonal, hold NaN. */
double *pairwise_p(scores *const *entries, size_t count);
