/* What `assay score` measures when the user names no metric. */
#pragma once

#include "data/join/join.h"

/* The metrics that suit the files' fields and values, separated by commas; NULL on an error. It may
 * read the files through, and choose other fields in them. `set` may be NULL, as in the join. */
const char *default_metrics(join *files, const row_file *outputs, items *set, GError **error);
