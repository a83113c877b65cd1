/* The files that a task's `data` names. */
#pragma once

#include "data/items.h"

/* New: their paths, in order, downloaded if need be. `stems` receives for each what the * of the
 * `files` pattern matched, or NULL where there is no pattern. */
GPtrArray *data_files(const struct data_source *source, GPtrArray *stems, GError **error);
