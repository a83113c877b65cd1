#include "data/remote/hub_cache.h"

#include "base/digest.h"
#include "base/file.h"
#include "data/remote/download.h"

#include <sys/stat.h>

enum { MOST_DEPTH = 32 }; /* of a snapshot's folders */

/* New: a variable's path, in which the client reads a leading ~ as the home folder; or NULL. */
static char *path_from(const char *variable) {
    const char *value = g_getenv(variable);
    if (!value || !*value)
        return NULL;
    return g_str_has_prefix(value, "~/") ? g_build_filename(g_get_home_dir(), value + 2, NULL)
                                         : g_strdup(value);
}

char *hub_client_path(const char *variable, const char *name) {
    char *path = path_from(variable);
    g_autofree char *home = path_from("HF_HOME");
    if (path)
        return path;
    return home ? g_build_filename(home, name, NULL)
                : g_build_filename(g_get_user_cache_dir(), "huggingface", name, NULL);
}

/* New: a path in the client's folder for a data set. `last` may be NULL. */
static char *in_client(const char *id, const char *kind, const char *name, const char *last) {
    g_autofree char *root = path_from("HF_HUB_CACHE");
    if (!root)
        root = hub_client_path("HUGGINGFACE_HUB_CACHE", "hub");
    g_autoptr(GString) folder = g_string_new("datasets/");
    g_string_append(folder, id);
    g_string_replace(folder, "/", "--", 0);
    return g_build_filename(root, folder->str, kind, name, last, NULL);
}

/* New: the file in which assay keeps a fact about a revision of a data set. */
static char *own_path(const char *id, const char *revision, const char *key) {
    g_autofree char *name = g_strjoin("\n", id, revision, key, NULL);
    g_autofree char *digest = digest_hex(name, strlen(name));
    return g_build_filename(g_get_user_cache_dir(), "assay", "hub", digest, NULL);
}

/* A fact that cannot be kept is only asked for again. */
static void keep(const char *path, const char *text) {
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0700) == 0)
        file_replace(path, text, strlen(text), NULL);
}

char *cached_commit(const char *id, const char *revision) {
    g_autofree char *own = own_path(id, revision, "commit");
    g_autofree char *clients = in_client(id, "refs", revision, NULL);
    const char *paths[] = {own, clients};
    char *newest = NULL;
    time_t written = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autofree char *text = NULL;
        struct stat status;
        if (stat(paths[i], &status) != 0 || (newest && status.st_mtime <= written) ||
            !g_file_get_contents(paths[i], &text, NULL, NULL) ||
            !is_hash(g_strstrip(text), GIT_HASH_DIGITS))
            continue;
        g_free(newest);
        newest = g_steal_pointer(&text);
        written = status.st_mtime;
    }
    return newest;
}

void cache_commit(const char *id, const char *revision, const char *commit) {
    g_autofree char *path = own_path(id, revision, "commit");
    keep(path, commit);
}

void listing_add(json_t *listing, const char *path, const char *sha256, const char *git_hash,
                 const json_t *size) {
    json_object_set_new(listing, path,
                        json_pack("{ss* sI}", "hash", sha256 ? sha256 : git_hash, "size",
                                  json_integer_value(size)));
}

json_t *cached_listing(const char *id, const char *commit, const char *key) {
    g_autofree char *own = own_path(id, commit, key);
    g_autoptr(json_t) kept = json_load_file(own, 0, NULL);
    if (json_is_object(kept))
        return g_steal_pointer(&kept);
    g_autofree char *name = g_strconcat(commit, ".json", NULL);
    g_autofree char *clients = in_client(id, "trees", name, NULL);
    g_autoptr(json_t) tree = json_load_file(clients, 0, NULL);
    if (json_integer_value(json_object_get(tree, "format_version")) != 1)
        return NULL;
    json_t *listing = json_object(), *entry;
    const char *path;
    json_object_foreach (json_object_get(tree, "files"), path, entry)
        listing_add(listing, path, json_text_at(entry, "lfs_sha256"),
                    json_text_at(entry, "blob_id"), json_object_get(entry, "size"));
    return listing;
}

void cache_listing(const char *id, const char *commit, const char *key, const json_t *listing) {
    g_autofree char *path = own_path(id, commit, key);
    g_autoptr(GString) text = g_string_new(NULL);
    json_append(text, listing);
    keep(path, text->str);
}

/* A snapshot's file is a link to a blob that is named by its hash, where links can be made. */
static void add_snapshot(json_t *listing, const char *snapshot, const char *within, int depth) {
    g_autofree char *folder = g_build_filename(snapshot, within, NULL);
    g_autoptr(GDir) entries = depth < MOST_DEPTH ? g_dir_open(folder, 0, NULL) : NULL;
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(within, name, NULL);
        g_autofree char *whole = g_build_filename(snapshot, path, NULL);
        if (!g_file_test(whole, G_FILE_TEST_IS_REGULAR)) {
            add_snapshot(listing, snapshot, path, depth + 1);
            continue;
        }
        g_autofree char *target = g_file_read_link(whole, NULL);
        g_autofree char *blob = target ? g_path_get_basename(target) : NULL;
        bool is_named = is_hash(blob, SHA256_DIGITS) || is_hash(blob, GIT_HASH_DIGITS);
        listing_add(listing, path, is_named ? blob : NULL, NULL, NULL);
    }
}

json_t *client_files(const char *id, const char *commit) {
    g_autofree char *snapshot = in_client(id, "snapshots", commit, NULL);
    json_t *listing = json_object();
    add_snapshot(listing, snapshot, "", 0);
    return listing;
}

char *client_copy(const char *id, const char *commit, const char *path, const char *hash) {
    /* The blob serves any commit at which the file is the same. */
    g_autofree char *linked = in_client(id, "snapshots", commit, path);
    g_autofree char *blob = hash ? in_client(id, "blobs", hash, NULL) : NULL;
    const char *paths[] = {linked, blob, NULL};
    for (const char *const *each = paths; *each; each++) {
        if (!g_file_test(*each, G_FILE_TEST_IS_REGULAR))
            continue;
        g_autofree char *found = hash ? file_hash(*each, strlen(hash)) : NULL;
        if (g_strcmp0(found, hash) == 0)
            return g_strdup(*each);
    }
    return NULL;
}
