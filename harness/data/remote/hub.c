#include "data/remote/hub.h"

#include "base/file.h"
#include "data/file_names.h"
#include "data/remote/download.h"
#include "data/remote/hub_repository.h"

#include <fnmatch.h>

#define WILDCARDS "*?["

/* ---- The address ---------------------------------------------------------------------------- */

typedef struct address {
    char *id, *revision;
    char *path; /* with no slash at either end */
    char *top;  /* the address of the data set itself, as it was written */
} address;

static void address_clear(address *self) {
    g_free(self->id);
    g_free(self->revision);
    g_free(self->path);
    g_free(self->top);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(address, address_clear)

/* Whether no part of a path is empty or leads out of its folder. */
static bool is_plain(const char *path) {
    g_autofree char *enclosed = g_strconcat("/", path, "/", NULL);
    return !strstr(enclosed, "/../") && !strstr(enclosed, "/./") && !strstr(enclosed, "//");
}

static bool parse_address(const char *text, address *parsed, GError **error) {
    /* A slash in a revision is written %2F, except in those that the hub itself makes. */
    g_autoptr(GRegex) form =
        g_regex_new("^(" HUB_SCHEME "datasets/([-.a-zA-Z0-9_]+/[-.a-zA-Z0-9_]+)"
                    "(?:@(refs/convert/\\w+|refs/pr/\\d+|[^/]+))?)(?:/+(.*?))?/*$",
                    0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (g_utf8_validate(text, -1, NULL) && g_regex_match(form, text, 0, &match)) {
        g_autofree char *revision = g_match_info_fetch(match, 3);
        char *path = g_match_info_fetch(match, 4);
        *parsed = (address){g_match_info_fetch(match, 2),
                            g_uri_unescape_string(revision && *revision ? revision : "main", NULL),
                            path ? path : g_strdup(""), g_match_info_fetch(match, 1)};
        if (is_plain(parsed->id) && parsed->revision && is_plain(parsed->revision) &&
            (!*parsed->path || is_plain(parsed->path)))
            return true;
    }
    return bad_input(error, "%s is no address of a data set on the hub, which is " HUB_FORM, text);
}

/* ---- Choosing files ------------------------------------------------------------------------- */

/* Whether the parts of a path match those of a pattern, in which ** is any number of folders. */
static bool parts_match(char *const *pattern, char *const *path) {
    for (; *pattern && *path && !g_str_equal(*pattern, "**"); pattern++, path++)
        if (fnmatch(*pattern, *path, FNM_PERIOD) != 0)
            return false;
    if (!*pattern || !*path)
        return !*pattern && !*path;
    while (pattern[1] && g_str_equal(pattern[1], "**"))
        pattern++;
    for (; *path && pattern[1]; path++)
        if (parts_match(pattern + 1, path))
            return true;
    return !pattern[1];
}

/* New: the paths in a listing that match a pattern, or all for NULL, in order. They are borrowed.
 */
static GPtrArray *paths_matching(json_t *listing, const char *pattern) {
    g_auto(GStrv) wanted = g_strsplit(pattern ? pattern : "**", "/", -1);
    GPtrArray *paths = g_ptr_array_new();
    const char *path;
    json_t *entry;
    json_object_foreach (listing, path, entry) {
        g_auto(GStrv) parts = g_strsplit(path, "/", -1);
        if (is_plain(path) && parts_match(wanted, parts))
            g_ptr_array_add(paths, (char *)path);
    }
    g_ptr_array_sort(paths, names_in_order);
    return paths;
}

/* What an address comes to. */
typedef struct choice {
    hub_repository *hub;
    address named;
    json_t *listing;
    bool whole;       /* as for hub_list */
    GPtrArray *paths; /* of the chosen files, in the listing */
} choice;

static void choice_clear(choice *self) {
    g_clear_pointer(&self->hub, hub_free);
    address_clear(&self->named);
    json_decref(self->listing);
    g_clear_pointer(&self->paths, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(choice, choice_clear)

/* Chooses the files that match a pattern, from the least listing that can hold them. */
static bool choose(choice *self, const char *pattern, GError **error) {
    g_autofree char *folder = g_strndup(pattern, strcspn(pattern, WILDCARDS));
    *(strchr(folder, '/') ? strrchr(folder, '/') : folder) = '\0';
    const char *rest = pattern + strlen(folder) + (*folder != '\0');
    enum hub_depth depth = strchr(rest, '/') || strstr(rest, "**") ? HUB_BELOW : HUB_FOLDER;
    json_decref(self->listing);
    g_clear_pointer(&self->paths, g_ptr_array_unref);
    self->listing = hub_list(self->hub, folder, depth, &self->whole, error);
    self->paths = self->listing ? paths_matching(self->listing, pattern) : NULL;
    return self->listing != NULL;
}

/* Says that the address names no file, and which ones it could. */
static bool fail_no_file(choice *self, const char *text, GError **error) {
    const char *path = self->named.path;
    if (!self->whole)
        return hub_fail_offline(self->hub, text, error);
    g_autoptr(json_t) listing = hub_list(self->hub, "", HUB_GLIMPSE, &self->whole, error);
    if (!listing)
        return false;
    g_autoptr(GPtrArray) paths = paths_matching(listing, NULL);
    g_autofree char *offer = file_names_offer(self->named.top, paths, path);
    if (offer)
        return bad_input(error, "%s %s; name a file or a pattern, such as:%s", text,
                         *path ? "names no file" : "is a whole data set", offer);
    return bad_input(error,
                     "%s has no file in a format that assay reads; where a script makes its rows, "
                     "try the hub's conversion, " HUB_SCHEME "datasets/%s@refs/convert/parquet",
                     self->named.top, self->named.id);
}

/* Chooses by a PATH that is a file or a pattern, or else a folder. */
static bool choose_files(choice *self, const struct hub_request *request, GError **error) {
    const char *path = self->named.path;
    if (*path && !choose(self, path, error))
        return false;
    if (*path && self->paths->len && !strpbrk(path, WILDCARDS))
        return true;
    if (!strpbrk(path, WILDCARDS)) {
        g_autofree char *within =
            g_build_filename(path, request->files ? request->files : "*", NULL);
        if (!choose(self, within, error))
            return false;
        if (!request->files && !*path)
            g_ptr_array_set_size(self->paths, 0);
        if (!request->files && !file_names_keep_data(self->named.top, self->paths, error))
            return false;
    }
    if (!self->paths->len)
        return fail_no_file(self, request->address, error);
    return self->whole || file_names_are_all_shards(self->paths) ||
           fail(error, STATUS_FAILURE,
                "cannot tell whether the cache has every file of %s, since %s; name the files, or "
                "run once where the hub can be reached",
                request->address, self->hub->offline);
}

/* ---- Fetching them -------------------------------------------------------------------------- */

static bool fetch(choice *self, const struct hub_request *request, const char *path,
                  GError **error) {
    const json_t *listed = json_object_get(self->listing, path);
    g_autoptr(json_t) promised =
        request->sha256 ? json_pack("{ss}", "hash", request->sha256) : NULL;
    const json_t *entry = promised ? promised : listed;
    g_autofree char *copy =
        hub_fetch(self->hub, path, entry, promised ? "the task" : "the hub", error);
    if (!copy)
        return false;
    const char *hash = json_text_at(entry, "hash");
    g_autofree char *sha256 =
        is_hash(hash, SHA256_DIGITS) ? g_strdup(hash) : file_hash(copy, SHA256_DIGITS);
    g_autofree char *pinned = hub_address(self->hub, path);
    g_autofree char *matched = first_star_match(self->named.path, path);
    request->found(request->context, pinned, copy, sha256, matched);
    return true;
}

bool hub_files(const struct hub_request *request, GError **error) {
    g_auto(choice) self = {0};
    if (!parse_address(request->address, &self.named, error))
        return false;
    const char *path = self.named.path;
    if (request->sha256 && (!*path || strpbrk(path, WILDCARDS)))
        return bad_input(
            error,
            "`sha256` is for one file, and %s is none; list each file in `sources`, or "
            "remove it, since the hub's own hashes are checked anyway",
            request->address);
    self.hub = hub_open(self.named.id, self.named.revision, request->quiet, error);
    if (!self.hub)
        return false;
    if (request->sha256) /* nothing need be listed */
        return fetch(&self, request, path, error);
    if (!choose_files(&self, request, error))
        return false;
    for (size_t i = 0; i < self.paths->len; i++)
        if (!fetch(&self, request, self.paths->pdata[i], error))
            return false;
    return true;
}
