/* Data that a task names by address, fetched once into the user's cache. */
#pragma once

#include "base/error.h"

/* New: the path of the cached file, whose content has that SHA-256. */
char *download_cached(const char *url, const char *sha256, GError **error);
