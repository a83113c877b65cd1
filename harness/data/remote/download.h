/* Files that are fetched once into the user's cache, where they are named by their hash. Several
 * processes may fetch one at the same time, and a download that is cut off is resumed. */
#pragma once

#include "data/remote/http_get.h"

enum { SHA256_DIGITS = 64, GIT_HASH_DIGITS = 40 };

struct download {
    const char *name; /* for messages; its last part names the copy, and so tells its format */
    /* In lower case: its SHA-256, or else git's hash of it as a blob. */
    const char *hash;
    const char *promiser; /* who gave that: "the task" */
    gint64 size;          /* 0 if unknown */
    const char *url;
    const char *token, *token_for; /* as in struct http_request */
    bool quiet;
};

/* Whether a text, which may be NULL, is so many hex digits in lower case. */
bool is_hash(const char *text, size_t digits);

/* New: a file's hash of the kind that has so many digits; NULL if it cannot be read. */
char *file_hash(const char *path, size_t digits);

/* New: where the copy is, or will be. */
char *download_path(const struct download *self);

/* Makes sure that the copy is there. If the server is at fault, *reply tells how; it starts zeroed,
 * and must be cleared. */
bool download_fetch(const struct download *self, struct http_reply *reply, GError **error);
