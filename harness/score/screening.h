/*
 * The library refuses a whole batch for one answer that a metric cannot take: a reply that loops
 * past its limit, or words where it reads a number. One bad sample must not stop the others, so
 * doubtful answers are first tried alone, and those that fail become that sample's error.
 */
#pragma once

#include "score/marking.h"
#include "score/meters.h"

typedef struct screen screen;

/* Takes a set of meters that is used for nothing else. Without `all_words`, words in a file's
 * column of numbers are left to be refused as bad input, unless an extractor was meant to read
 * them. */
screen *screen_new(const scheme *rules, statistics *meters, bool all_words);
void screen_free(screen *self);

/* Any thread. */
void screen_chunk(screen *self, struct marked *chunk);
