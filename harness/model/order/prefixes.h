/*
 * Which of a run's prompts begin alike, whether by a system prompt, examples or a passage. A prompt
 * is kept only as digests of its first 256 bytes, its first 512, and so on.
 */
#pragma once

#include "base/value.h"

typedef struct prefixes prefixes;

prefixes *prefixes_new(void);
void prefixes_free(prefixes *self);

/* `tools`, which a model reads first, may be NULL. */
void prefixes_note(prefixes *self, size_t position, const value *tools, const value *sent);

/* Items that share a prefix. */
struct family {
    GArray *positions; /* size_t: those that share more are next to each other */
    size_t requests;
    size_t prefix_bytes; /* at most; 0 for the family of those that share none */
    size_t own_bytes;    /* in all, after the prefix */
    size_t eldest;       /* the first family that begins as this one does, which may be itself */
};

/* New: struct family, in the order of their first items, and last the one of those that share no
 * prefix, which may be empty. `requests` has, by position, how many
 * requests will send that prompt; items with none are left out. An item goes by the longest prefix
 * that `enough` requests share, and failing that by the longest that two do. */
GArray *prefixes_group(const prefixes *self, const GArray *chosen, const guint32 *requests,
                       size_t enough);
