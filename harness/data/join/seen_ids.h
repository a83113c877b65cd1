/* Tells that an id has come before, in about 16 bytes an id. Safe from any thread. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct seen_ids seen_ids;

seen_ids *seen_ids_new(void);
void seen_ids_free(seen_ids *seen);

/* All that is kept of an id. Of ten million ids, two share one about once in 400,000 files. */
guint64 id_hash(const char *id);

/* Adds hashes up to the first that is there already, and returns how many that was. */
size_t seen_ids_add(seen_ids *seen, const guint64 *hashes, size_t count);
