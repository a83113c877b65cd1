/* What is known of a data set without asking the hub: from assay's cache, or else from that of the
 * hub's own client, which is only ever read. Listings are as in hub_repository.h. */
#pragma once

#include "base/json.h"

/* New: the value of a variable that names a file or folder of the hub's client, or else `name`
 * within HF_HOME. */
char *hub_client_path(const char *variable, const char *name);

/* New: the commit that a branch or tag was last seen at; or NULL. */
char *cached_commit(const char *id, const char *revision);
void cache_commit(const char *id, const char *revision, const char *commit);

/* New: the listing that was kept under a key, or else the client's of the whole commit; or NULL. */
json_t *cached_listing(const char *id, const char *commit, const char *key);
void cache_listing(const char *id, const char *commit, const char *key, const json_t *listing);

/* New: a listing of the files that the client has downloaded, which may be only some. */
json_t *client_files(const char *id, const char *commit);

/* New: the path of the client's copy of a file, if it has one with this hash; else NULL. */
char *client_copy(const char *id, const char *commit, const char *path, const char *hash);

/* Adds a file to a listing, with the first of its hashes that is not NULL. */
void listing_add(json_t *listing, const char *path, const char *sha256, const char *git_hash,
                 const json_t *size);
