/* Which entries of a board cannot be told apart. */
#pragma once

#include "store/summary.h"

/*
 * Holm's correction, in place: the chance that any true tie gets a p-value under a level is then
 * at most that level. NaNs are not tests, and stay.
 */
void holm_adjust(double *p, size_t count);

/* New: a `count` by `count` matrix of the p-values of paired tests of the runs' ranking metric,
 * corrected for their number. A pair that has no test, and the diagonal, hold NaN. Each cell of
 * `rises`, another such matrix, is set to the column's score less the row's, on the items that both
 * have. errors[i] is set where the statistics of run i cannot be read. */
double *pairwise_p(const summary *const *runs, size_t count, double *rises, GError **errors);
