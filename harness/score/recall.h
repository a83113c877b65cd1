/*
 * Keeps a run's marks, and takes from earlier runs those that would come out the same: where the
 * scorer's description and conditions are, and all that it is shown of the sample.
 */
#pragma once

#include "score/scheme.h"
#include "score/source.h"

typedef struct recall recall;

/* For one pass into `folder`. `earlier` has the paths of run folders, the likeliest first. */
recall *recall_new(const scheme *rules, const char *folder, const GPtrArray *earlier,
                   GError **error);
void recall_free(recall *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(recall, recall_free)

/* For the first of two passes in one command, which must be on one thread: it remembers the marks
 * that fail. The second borrows them, so that it neither pays for them again nor comes out
 * otherwise. */
void recall_remember_faults(recall *self);
void recall_repeat_faults(recall *self, const recall *first);

/* Gives each mark its key and fills those that are stored. Returns how many are left for the
 * scorer, having moved them to the front. Any thread. */
size_t recall_marks(recall *self, size_t scorer, struct marking *batch, size_t count,
                    arena *memory);

/* In item order. */
bool recall_keep(recall *self, const struct chunk *chunk, GError **error);

/* After a whole pass. Unless `quiet`, says how many marks were reused. */
bool recall_commit(recall *self, bool quiet, GError **error);
