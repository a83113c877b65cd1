/*
 * Anthropic caches a request only as far as a block that is marked. Writing to its cache costs more
 * than plain input, so a mark goes only where another of the run's requests begins the same way.
 * Marks change no reply, and are no part of a request's digest.
 */
#pragma once

#include "base/json.h"

typedef struct cache_marks cache_marks;

cache_marks *cache_marks_new(void);
void cache_marks_free(cache_marks *self);

/* Counts a request that will be sent so many times. */
void cache_marks_note(cache_marks *self, const json_t *body, size_t times);

/* Marks the ends of what the request shares. It copies the members that it changes. */
void cache_marks_apply(const cache_marks *self, json_t *body);
