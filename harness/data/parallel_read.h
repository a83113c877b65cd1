/* Going through a file, with its records read side by side and then used in order. */
#pragma once

#include "data/row_file.h"

struct parallel_read {
    row_file *file;
    size_t jobs; /* 0: the usable cores */
    size_t most; /* records; 0: all */
    /* If not NULL, the empty lines that end a file of texts are records too, unless `most` comes
     * before them, and this receives their number. */
    size_t *blank_end;
    void *context;
    size_t note_size;
    /* On any thread: writes what it learns of a record in `note`, which starts zeroed. The arena
     * lasts until the note has been used. */
    bool (*read)(void *context, const struct raw_record *raw, arena *memory, void *note,
                 GError **error);
    /* One at a time, in the file's order. */
    bool (*use)(void *context, const struct raw_record *raw, const void *note, GError **error);
};

/* Starts from the first record. The error is that of the earliest record, whichever
 * thread met it first. */
bool parallel_read(const struct parallel_read *work, GError **error);
