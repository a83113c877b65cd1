/* Addresses of the form hf://datasets/OWNER/NAME[@REVISION]/PATH. docs/hub.md describes them. */
#pragma once

#include "base/error.h"

#define HUB_SCHEME "hf://"
#define HUB_FORM HUB_SCHEME "datasets/OWNER/NAME[@REVISION]/PATH"

struct hub_request {
    const char *address; /* its PATH is a file, a folder or a pattern */
    const char *sha256;  /* of its one file, in lower case; may be NULL */
    const char *files;   /* a pattern for the files of a folder; may be NULL */
    bool quiet;
    /* Given each file in order: its address, pinned to the commit, the path of its copy, that
     * copy's SHA-256, and what the PATH's first * matches in it, or NULL. */
    void (*found)(void *context, const char *address, const char *copy, const char *sha256,
                  const char *matched);
    void *context;
};

/* Finds the files, and downloads those that no cache holds. */
bool hub_files(const struct hub_request *request, GError **error);
