/* What saved outputs show of the questions that they answer, held against the task's items. */
#pragma once

#include "data/join/join.h"
#include "task/task.h"

/* Whether there is anything to check, which takes a pass over the files. */
bool provenance_matters(const task *source, const items *set, const row_file *outputs);

/* Refuses outputs that name other groups than their items', or show shuffled choices in another
 * order, and warns where they show no order. It frees the join, whose fields must be chosen. */
bool provenance_check(const task *source, items *set, const row_file *outputs, join *files,
                      GError **error);
