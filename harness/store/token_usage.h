/*
 * A reply's tokens, as a map of integers that holds those which were reported:
 *
 *     input_tokens      with those that were cached
 *     output_tokens     with those spent on thinking
 *     reasoning_tokens, cached_tokens, cache_write_tokens
 */
#pragma once

#include "base/value.h"

/* From a map of counts, under any provider's names or these; NULL when it holds none. */
const value *token_usage_read(const value *reported, arena *memory);

/* NULL when either is, since a part of the sum would pass for the whole. */
const value *token_usage_sum(const value *first, const value *second, arena *memory);
