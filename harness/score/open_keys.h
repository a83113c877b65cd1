/* Metrics on a scorer whose keys are known only from its marks, as a Python function's are. */
#pragma once

#include "score/scheme.h"
#include "score/source.h"

/* Whether a metric, or any, is the bare name of such a scorer, and so may stand for several. */
bool open_keys_may_expand(const scheme *rules, const struct binding *bound);
bool open_keys_are_pending(const scheme *rules);

/* Makes NAME.KEY a metric at this position, unless it is one already. Returns whether it did. */
bool open_keys_bind(scheme *rules, size_t position, size_t scorer, const char *key);

/* Where these marks have several keys, replaces the bare name with NAME.KEY for each. */
void open_keys_settle(scheme *rules, const struct chunk *first);

/* Makes an error of each sample whose mark lacks what a metric reads. Any thread. */
void open_keys_check(const scheme *rules, struct chunk *chunk);
