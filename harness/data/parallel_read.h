/* Reading a file to its end, with its blocks parsed side by side and then used in order. */
#pragma once

#include "data/reader.h"

/* Whatever is left here after `use` is freed. */
struct parsed_block {
    struct block *block;
    GArray *rows; /* starts empty */
    void *notes;  /* the caller's own, for g_free */
};

struct parallel_read {
    reader *reader;
    size_t jobs; /* 0: the usable cores */
    void *context;
    bool (*parse)(void *context, struct parsed_block *parsed, GError **error); /* on any thread */
    bool (*use)(void *context, struct parsed_block *parsed, GError **error);   /* one at a time */
};

/* The error is that of the earliest block, whichever thread met it first. */
bool parallel_read(const struct parallel_read *work, GError **error);
