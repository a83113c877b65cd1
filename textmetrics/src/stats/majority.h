/* Majority voting among an item's samples. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * The expected mark of the commonest answer among k of the samples, drawn without replacement, with
 * ties broken at random: the mean over every draw, so the samples' order does not matter.
 *
 * kinds[i] numbers the answer of sample i from 0, and is UINT32_MAX for a sample with no vote. An
 * answer's mark is the mean of its samples' marks; where nobody votes, that of those without a
 * vote. False when out of memory.
 */
bool tm_majority_mark(const double *marks, const uint32_t *kinds, size_t count, size_t k,
                      double *mark);
