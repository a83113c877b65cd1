/*
 * A data set on the Hugging Face hub, at one commit: its files, and copies of them. It is set up by
 * the variables that the hub's own client reads, and asks the hub only for what no cache holds.
 *
 * A listing is a JSON object from each file's path to {hash, size}, as in struct download.
 */
#pragma once

#include "base/json.h"

typedef struct hub_repository {
    char *id;     /* OWNER/NAME */
    char *commit; /* once it is known */
    char *endpoint;
    char *token; /* may be NULL */
    /* Why the hub is not asked, as in "HF_HUB_OFFLINE is set"; NULL while it may be. */
    char *offline;
    bool quiet;
} hub_repository;

/* It asks the hub for the commit, unless the revision is one. */
hub_repository *hub_open(const char *id, const char *revision, bool quiet, GError **error);
void hub_free(hub_repository *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hub_repository, hub_free)

enum hub_depth {
    HUB_FOLDER,  /* the folder's own files */
    HUB_BELOW,   /* and those of the folders in it */
    HUB_GLIMPSE, /* only the first of those, for a message */
};

/* New: a listing that has at least the files of a folder ("" for the top), or none if there is no
 * such folder. Offline, it may be of only the files that happen to be cached; *whole tells. */
json_t *hub_list(hub_repository *self, const char *folder, enum hub_depth depth, bool *whole,
                 GError **error);

/* Sets the error for something that is in no cache while the hub is not asked. */
bool hub_fail_offline(const hub_repository *self, const char *what, GError **error);

/* New: a file's address, pinned to the commit. */
char *hub_address(const hub_repository *self, const char *path);

/* New: the path of a copy of a file, whose `entry` is as in a listing. `promiser` gave its hash. */
char *hub_fetch(hub_repository *self, const char *path, const json_t *entry, const char *promiser,
                GError **error);
