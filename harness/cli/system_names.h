/* What the systems of one command are called. */
#pragma once

#include "base/error.h"

/* New: names for files given as FILE or NAME=FILE. A name is the file's without extensions, or the
 * folder that tells like-named files apart. `paths` receives each FILE, borrowed. */
GPtrArray *system_names(const GPtrArray *arguments, GPtrArray *paths, GError **error);
