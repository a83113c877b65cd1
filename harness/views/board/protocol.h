/* How a run was asked and graded, in the words of a model card. */
#pragma once

#include "store/summary.h"

/*
 * New: what the run's summary and record say. A key is absent where they do not.
 *
 *     shots     the number of worked examples
 *     slice     "first", "random" or "filtered", where its items are a part of the task's
 *     data      the release, the window of dates, and the options that chose the items
 *     asked     the dialect, and whether text was generated or weighed
 *     sampling  the settings that shaped the replies
 *     graded    how answers were read, and the scorer or judge, by the ranking metric
 */
json_t *protocol_of(const summary *run);

/* A key of the protocol of a board's first entry that has it, or NULL. */
json_t *board_protocol(const json_t *board, const char *key);

/* New: the number of a board's items, which says so where they are a slice: "first 100 only". */
char *board_items(const json_t *board);

/* New: the digests and the signature that set a board apart from its task's others. */
char *board_digests(const json_t *board);
