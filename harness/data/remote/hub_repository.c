#include "data/remote/hub_repository.h"

#include "base/limits.h"
#include "base/terminal.h"
#include "data/remote/download.h"
#include "data/remote/hub_cache.h"

#define DEFAULT_ENDPOINT "https://huggingface.co"

enum { MOST_PAGES = 1000 }; /* the hub puts 1,000 files on each */

/* ---- Settings ------------------------------------------------------------------------------- */

static bool is_switched_on(const char *variable) {
    static const char *const yes[] = {"1", "on", "yes", "true", NULL};
    g_autofree char *value = g_ascii_strdown(g_getenv(variable) ? g_getenv(variable) : "", -1);
    return g_strv_contains(yes, value);
}

/* New; NULL if the user has none. */
static char *find_token(void) {
    static const char *const variables[] = {"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"};
    g_autofree char *token = NULL, *path = hub_client_path("HF_TOKEN_PATH", "token");
    if (is_switched_on("HF_HUB_DISABLE_IMPLICIT_TOKEN"))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(variables) && !token; i++)
        if (g_getenv(variables[i]) && *g_getenv(variables[i]))
            token = g_strdup(g_getenv(variables[i]));
    if (!token && !g_file_get_contents(path, &token, NULL, NULL))
        return NULL;
    g_strstrip(token);
    token[strcspn(token, "\r\n")] = '\0'; /* it goes in a header */
    return *token ? g_steal_pointer(&token) : NULL;
}

/* New: without a slash at its end. */
static char *find_endpoint(GError **error) {
    const char *given = g_getenv("HF_ENDPOINT");
    char *endpoint = g_strdup(given && *given ? given : DEFAULT_ENDPOINT);
    while (g_str_has_suffix(endpoint, "/"))
        endpoint[strlen(endpoint) - 1] = '\0';
    if (g_str_has_prefix(endpoint, "https://") || g_str_has_prefix(endpoint, "http://"))
        return endpoint;
    g_free(endpoint);
    bad_input(error, "HF_ENDPOINT must start with https:// or http://");
    return NULL;
}

/* ---- Asking the hub ------------------------------------------------------------------------- */

static bool fail_gated(const hub_repository *self, GError **error) {
    g_autoptr(GUri) endpoint = g_uri_parse(self->endpoint, G_URI_FLAGS_ENCODED, NULL);
    g_autofree char *site =
        endpoint ? g_uri_to_string_partial(endpoint, G_URI_HIDE_USERINFO) : NULL;
    return bad_input(error, "%s is gated: accept its terms at %s/datasets/%s%s", self->id,
                     site ? site : DEFAULT_ENDPOINT, self->id,
                     self->token ? " with the account of your token, which must not have expired "
                                   "and must be allowed to read gated repositories"
                                 : ", and then set HF_TOKEN to a token of that account, or run `hf "
                                   "auth login`");
}

/* Rewords the error of a request that the hub has refused. `what` is a revision or a file. */
static void explain(const hub_repository *self, const struct http_reply *reply, const char *what,
                    GError **error) {
    const char *code = reply->code ? reply->code : "";
    if (reply->is_remote || reply->status < 401 || reply->status > 404)
        return;
    g_clear_error(error);
    if (g_str_equal(code, "RevisionNotFound"))
        bad_input(error, "the data set %s has no branch, tag or commit '%s'", self->id,
                  self->commit ? self->commit : what);
    else if (g_str_equal(code, "EntryNotFound"))
        bad_input(error, "the data set %s has no file %s", self->id, what);
    else if (g_str_equal(code, "GatedRepo"))
        fail_gated(self, error);
    else
        bad_input(error, "the hub shows no data set %s (HTTP status %ld); check its name, and %s",
                  self->id, reply->status,
                  self->token ? "that your token has not expired and may read it"
                              : "if it is private set HF_TOKEN, or run `hf auth login`");
}

static bool gather(void *body, gint64 offset, const char *data, size_t size,
                   gint64 total G_GNUC_UNUSED, GError **error) {
    g_string_append_len(g_string_truncate(body, (gsize)offset), data, (gssize)size);
    return offset < LIMIT_REPLY_BYTES ||
           fail(error, STATUS_FAILURE, "its reply is over %d MB", LIMIT_REPLY_BYTES >> 20);
}

/* New: a reply of the hub's API, of this type. Where the hub cannot be reached or is down, it is
 * NULL with no error, and the repository is offline from then on. */
static json_t *ask(hub_repository *self, const char *url, const char *what, json_type type,
                   struct http_reply *reply, GError **error) {
    g_autoptr(GString) body = g_string_new(NULL);
    g_autoptr(GError) cause = NULL;
    struct http_request request = {url, self->token, self->endpoint, .receive = gather, body};
    if (http_get(&request, reply, &cause)) {
        g_autoptr(json_t) parsed = json_loadb(body->str, body->len, 0, NULL);
        if (parsed && json_typeof(parsed) == type)
            return g_steal_pointer(&parsed);
        fail(&cause, STATUS_FAILURE, "its reply is not the hub's; check HF_ENDPOINT and any proxy");
    }
    explain(self, reply, what, &cause);
    if (error_status(cause) == STATUS_BAD_INPUT)
        g_propagate_error(error, g_steal_pointer(&cause));
    else
        self->offline = g_strdup_printf("the hub cannot be asked (%s)", cause->message);
    return NULL;
}

bool hub_fail_offline(const hub_repository *self, const char *what, GError **error) {
    return fail(error, STATUS_FAILURE,
                "cannot download %s: it is in no cache, and %s; run once where the hub can be "
                "reached, or fetch it another way and give it with --data",
                what, self->offline);
}

/* ---- The commit ----------------------------------------------------------------------------- */

static bool find_commit(hub_repository *self, const char *revision, GError **error) {
    if (!self->offline) {
        g_autofree char *escaped = g_uri_escape_string(revision, NULL, false);
        g_autofree char *url = g_strdup_printf("%s/api/datasets/%s/revision/%s?expand=sha",
                                               self->endpoint, self->id, escaped);
        g_auto(http_reply) reply = {0};
        g_autoptr(json_t) info = ask(self, url, revision, JSON_OBJECT, &reply, error);
        if (info && !is_hash(json_text_at(info, "sha"), GIT_HASH_DIGITS))
            return fail(error, STATUS_FAILURE, "the hub names no commit for %s; check HF_ENDPOINT",
                        self->id);
        self->commit = g_strdup(json_text_at(info, "sha"));
        if (info)
            cache_commit(self->id, revision, self->commit);
        if (!self->offline)
            return info != NULL;
    }
    self->commit = cached_commit(self->id, revision);
    g_autofree char *name = g_strdup_printf("hf://datasets/%s@%s", self->id, revision);
    if (self->commit && !self->quiet)
        warn("%s, so %s is taken to be at %s still", self->offline, name, self->commit);
    return self->commit || hub_fail_offline(self, name, error);
}

hub_repository *hub_open(const char *id, const char *revision, bool quiet, GError **error) {
    g_autoptr(hub_repository) self = g_new(hub_repository, 1);
    *self = (hub_repository){g_strdup(id), NULL, find_endpoint(error), find_token(), NULL, quiet};
    if (!self->endpoint)
        return NULL;
    if (is_switched_on("HF_HUB_OFFLINE"))
        self->offline = g_strdup("HF_HUB_OFFLINE is set");
    if (is_hash(revision, GIT_HASH_DIGITS))
        self->commit = g_strdup(revision);
    return self->commit || find_commit(self, revision, error) ? g_steal_pointer(&self) : NULL;
}

void hub_free(hub_repository *self) {
    g_free(self->id);
    g_free(self->commit);
    g_free(self->endpoint);
    g_free(self->token);
    g_free(self->offline);
    g_free(self);
}

/* ---- Its files ------------------------------------------------------------------------------ */

static bool is_either_hash(const char *text) {
    return is_hash(text, SHA256_DIGITS) || is_hash(text, GIT_HASH_DIGITS);
}

/* Whether every file has its hash. The hub may blank those of a gated set. */
static bool has_hashes(json_t *listing) {
    const char *path;
    json_t *entry;
    json_object_foreach (listing, path, entry)
        if (!is_either_hash(json_text_at(entry, "hash")))
            return false;
    return true;
}

/* New: as hub_list, from the hub. It is NULL as for `ask`. */
static json_t *ask_for_listing(hub_repository *self, const char *folder, enum hub_depth depth,
                               GError **error) {
    g_autofree char *escaped = g_uri_escape_string(folder, NULL, false);
    g_autofree char *url =
        g_strdup_printf("%s/api/datasets/%s/tree/%s%s%s?recursive=%s", self->endpoint, self->id,
                        self->commit, *folder ? "/" : "", escaped, depth ? "true" : "false");
    g_autoptr(json_t) listing = json_object();
    for (int pages = 0; url && (!pages || depth != HUB_GLIMPSE); pages++) {
        if (pages == MOST_PAGES) {
            bad_input(error, "%s has too many files to list; name one of its folders", self->id);
            return NULL;
        }
        g_auto(http_reply) reply = {0};
        g_autoptr(json_t) page = ask(self, url, folder, JSON_ARRAY, &reply, error);
        if (!page && (pages || self->offline || g_strcmp0(reply.code, "EntryNotFound") != 0))
            return NULL;
        g_clear_error(error);
        for (size_t i = 0; i < json_array_size(page); i++) {
            const json_t *entry = json_array_get(page, i);
            if (g_strcmp0(json_text_at(entry, "type"), "file") == 0)
                listing_add(listing, json_text_at(entry, "path"), json_text_at(entry, "lfs.oid"),
                            json_text_at(entry, "oid"), json_object_get(entry, "size"));
        }
        g_free(url);
        url = g_steal_pointer(&reply.next);
    }
    return g_steal_pointer(&listing);
}

json_t *hub_list(hub_repository *self, const char *folder, enum hub_depth depth, bool *whole,
                 GError **error) {
    g_autofree char *key = g_strdup_printf("%s/%s", folder, depth ? "**" : "*");
    g_autoptr(json_t) listing = cached_listing(self->id, self->commit, key);
    *whole = true;
    if (listing && has_hashes(listing))
        return g_steal_pointer(&listing);
    json_t *asked = self->offline ? NULL : ask_for_listing(self, folder, depth, error);
    if (asked && depth != HUB_GLIMPSE && has_hashes(asked))
        cache_listing(self->id, self->commit, key, asked);
    *whole = !self->offline;
    return self->offline ? client_files(self->id, self->commit) : asked;
}

char *hub_address(const hub_repository *self, const char *path) {
    return g_strdup_printf("hf://datasets/%s@%s/%s", self->id, self->commit, path);
}

char *hub_fetch(hub_repository *self, const char *path, const json_t *entry, const char *promiser,
                GError **error) {
    const char *hash = json_text_at(entry, "hash");
    if (hash ? !is_either_hash(hash) : !self->offline) {
        fail_gated(self, error);
        return NULL;
    }
    g_autofree char *name = hub_address(self, path);
    g_autofree char *escaped = g_uri_escape_string(path, "/", false);
    g_autofree char *url = g_strdup_printf("%s/datasets/%s/resolve/%s/%s", self->endpoint, self->id,
                                           self->commit, escaped);
    struct download file = {
        name, hash,        promiser,       json_integer_value(json_object_get(entry, "size")),
        url,  self->token, self->endpoint, self->quiet};
    g_autofree char *own = hash ? download_path(&file) : NULL;
    if (own && g_file_test(own, G_FILE_TEST_IS_REGULAR))
        return g_steal_pointer(&own);
    char *clients = client_copy(self->id, self->commit, path, hash);
    if (clients)
        return clients;
    g_auto(http_reply) reply = {0};
    if (self->offline)
        hub_fail_offline(self, name, error);
    else if (download_fetch(&file, &reply, error))
        return g_steal_pointer(&own);
    explain(self, &reply, path, error);
    return NULL;
}
