/*
 * Records that can be read again in any order, at 12 bytes of memory each. Those of a large file
 * stay where they are. Any others are copied: to memory at first, and then to a temporary file.
 */
#pragma once

#include "data/row_file.h"

/* No record has this number, so those of all others fit in 32 bits. */
#define NO_RECORD G_MAXUINT32

typedef struct record_store record_store;

record_store *record_store_new(void);
void record_store_free(record_store *store);

/* Records are numbered from 0 as they are added. The file must outlive the store. */
bool record_store_add(record_store *store, const row_file *file, const struct raw_record *raw,
                      GError **error);

/* ---- These are safe on any thread, while nothing is being added ----------------------------- */

size_t record_store_size(const record_store *store, size_t number);
const row_file *record_store_file(const record_store *store, size_t number);
struct place record_store_place(const record_store *store, size_t number);

/* These records, in the arena, with neighbours read at one go. NULL on an error, as when a file has
 * been written to since its records were added. */
struct raw_record *record_store_read(const record_store *store, const guint32 *numbers,
                                     size_t count, arena *memory, GError **error);
