/*
 * Runs that release 0.1.0 scored. Metrics and readers have been mended since without new
 * signatures, because ordinary text scores as it did. Whether a run's scores still hold is
 * therefore found from its texts.
 */
#pragma once

#include "base/value.h"
#include "store/summary.h"

/* It reads one line of the run's samples, and is false without them. */
bool scored_by_first_release(const summary *run);

/* What that release took for an output's answer. It points into the output. */
tm_text first_release_answer(tm_text output);

/* The whole text of a reply on a line of that release's log, with what a stop string cut off, if
 * it holds reasoning that was not set apart. Else NULL. */
const value *reply_with_reasoning(const value *content, arena *memory);

/* New: why today's scores by these metrics would differ from the run's, in words that follow its
 * name; NULL if they would not. `names` ends with NULL. Later releases' runs are not read. */
char *why_outdated(const summary *run, const char *const *names);

/* Whether a run has been scored again, by the same first metric, as one of an array of summaries.
 * A run of 0.1.0 is also replaced by a later one that would share its board but for a signature. */
bool has_successor(const summary *run, const GPtrArray *runs);
