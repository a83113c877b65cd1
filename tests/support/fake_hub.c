#include "support/fake_hub.h"

#include <string.h>

enum { PAGE_ENTRIES = 3 };

static bool is_in_lfs(const char *path) {
    return g_str_has_suffix(path, ".parquet") || g_str_has_suffix(path, ".gz");
}

static bool has_token(const struct fake_call *call) {
    return strcasestr(call->head, "\nauthorization: Bearer " FAKE_HUB_TOKEN "\r") != NULL;
}

static bool has_mark(const char *repository, const char *name) {
    g_autofree char *path = g_build_filename(repository, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static void refuse(struct fake_call *call, int status, const char *code) {
    g_autofree char *header = code ? g_strdup_printf("X-Error-Code: %s\r\n", code) : g_strdup("");
    fake_send(call, status, header, g_str_has_prefix(call->head, "HEAD") ? "" : "{}");
}

/* New: a file as the hub lists it. */
static json_t *describe(const char *stored, const char *path) {
    g_autofree char *content = NULL;
    gsize size = 0;
    if (!g_file_get_contents(stored, &content, &size, NULL))
        return json_pack("{ss ss si ss}", "type", "directory", "path", path, "size", 0, "oid", "0");
    g_autofree char *sha256 =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (guchar *)content, size);
    /* For a file in LFS, git holds a pointer. */
    g_autoptr(GString) blob =
        is_in_lfs(path) ? g_string_new(sha256) : g_string_new_len(content, (gssize)size);
    size_t held = blob->len;
    g_autofree char *head = g_strdup_printf("blob %zu", held);
    g_string_prepend_len(blob, head, (gssize)strlen(head) + 1);
    g_autofree char *oid =
        g_compute_checksum_for_data(G_CHECKSUM_SHA1, (guchar *)blob->str, blob->len);
    json_t *lfs = is_in_lfs(path) ? json_pack("{ss sI sI}", "oid", sha256, "size", (json_int_t)size,
                                              "pointerSize", (json_int_t)held)
                                  : NULL;
    return json_pack("{ss ss sI ss so*}", "type", "file", "path", path, "size", (json_int_t)size,
                     "oid", oid, "lfs", lfs);
}

/* The entries come in the file system's order, which nothing may depend on. */
static void list(const char *top, const char *within, bool recursive, json_t *entries) {
    g_autofree char *folder = g_build_filename(top, within, NULL);
    g_autoptr(GDir) names = g_dir_open(folder, 0, NULL);
    for (const char *name; names && (name = g_dir_read_name(names));) {
        g_autofree char *path = g_build_filename(within, name, NULL);
        g_autofree char *stored = g_build_filename(top, path, NULL);
        json_array_append_new(entries, describe(stored, path));
        if (recursive)
            list(top, path, true, entries);
    }
}

static void send_tree(fake_hub *self, struct fake_call *call, const char *top, const char *within,
                      bool hides) {
    g_autofree char *folder = g_build_filename(top, within, NULL);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR)) {
        refuse(call, 404, "EntryNotFound");
        return;
    }
    g_autoptr(json_t) all = json_array(), page = json_array();
    list(top, within, strcasestr(call->path, "recursive=true"), all);
    const char *cursor = strstr(call->path, "&cursor=");
    size_t first = cursor ? strtoul(cursor + strlen("&cursor="), NULL, 10) : 0;
    size_t end = MIN(first + PAGE_ENTRIES, json_array_size(all));
    g_autofree char *stars = g_strnfill(64, '*');
    for (size_t i = first; i < end; i++) {
        json_array_append(page, json_array_get(all, i));
        if (hides)
            json_object_set_new(json_at(page, "-1.lfs"), "oid", json_string(stars));
    }
    int kept = (int)(cursor ? (size_t)(cursor - call->path) : strlen(call->path));
    g_autofree char *link = g_strdup_printf("Link: <%s%.*s&cursor=%zu>; rel=\"next\"\r\n",
                                            fake_server_url(self->site), kept, call->path, end);
    g_autoptr(GString) body = g_string_new(NULL);
    json_append(body, page);
    fake_send(call, 200, end < json_array_size(all) ? link : "", body->str);
}

static void send_content(fake_hub *self, struct fake_call *call, const char *stored,
                         const char *headers) {
    g_autofree char *content = NULL;
    gsize size = 0;
    const char *range = self->no_ranges ? NULL : strcasestr(call->head, "\nrange: bytes=");
    size_t from = range ? strtoul(strchr(range, '=') + 1, NULL, 10) : 0;
    bool found = g_file_get_contents(stored, &content, &size, NULL);
    bool spent = self->cut_after && g_atomic_int_add(&self->cuts_left, -1) <= 0;
    if (!found || spent || (range && from >= size)) {
        refuse(call, !found ? 404 : spent ? 403 : 416, NULL);
        return;
    }
    g_usleep((gulong)self->delay_ms * 1000);
    content[0] = (char)(content[0] ^ (self->corrupts != 0));
    g_autoptr(GString) head = g_string_new(NULL);
    g_string_printf(head, "HTTP/1.1 %d -\r\n%sContent-Length: %zu\r\n", range ? 206 : 200, headers,
                    size - from);
    if (range)
        g_string_append_printf(head, "Content-Range: bytes %zu-%zu/%zu\r\n", from, size - 1, size);
    fake_send_raw(call, g_string_append(head, "\r\n")->str);
    call->hang_up = self->cut_after && (size_t)self->cut_after < size - from;
    if (!g_str_has_prefix(call->head, "HEAD"))
        fake_send_bytes(call, content + from,
                        call->hang_up ? (size_t)self->cut_after : size - from);
}

static void send_file(fake_hub *self, struct fake_call *call, const char *top, const char *path) {
    g_autofree char *stored = g_build_filename(top, path, NULL), *commit = g_path_get_basename(top);
    if (!g_file_test(stored, G_FILE_TEST_IS_REGULAR)) {
        refuse(call, 404, "EntryNotFound");
        return;
    }
    g_autoptr(json_t) entry = describe(stored, path);
    g_autoptr(GString) headers = g_string_new(NULL);
    g_string_printf(headers, "X-Repo-Commit: %s\r\n", commit);
    if (!is_in_lfs(path)) {
        g_string_append_printf(headers, "ETag: \"%s\"\r\n", json_text_at(entry, "oid"));
        send_content(self, call, stored, headers->str);
        return;
    }
    g_autofree char *escaped = g_uri_escape_string(stored + strlen(self->root), "/", false);
    g_string_append_printf(
        headers,
        "X-Linked-Etag: \"%s\"\r\nX-Linked-Size: %.0f\r\nLocation: %s%s?Signature=s%%2B\r\n",
        json_text_at(entry, "lfs.oid"), number_or_nan(json_at(entry, "size")),
        fake_server_url(self->store), escaped);
    fake_send(call, 302, headers->str, "");
}

static void handle_store(struct fake_call *call, void *context) {
    fake_hub *self = context;
    g_autofree char *path = g_uri_unescape_segment(call->path, strchr(call->path, '?'), NULL);
    g_autofree char *stored = g_build_filename(self->root, path, NULL);
    if (strchr(call->path, '?') && !g_str_has_suffix(call->path, "?Signature=s%2B"))
        refuse(call, 403, NULL);
    else
        send_content(self, call, stored, "");
}

/* New: a group of a match, with its escapes undone. */
static char *part(const GMatchInfo *match, int group) {
    g_autofree char *text = g_match_info_fetch(match, group);
    return g_uri_unescape_string(text ? text : "", NULL);
}

static void handle_site(struct fake_call *call, void *context) {
    fake_hub *self = context;
    g_autoptr(GRegex) route = g_regex_new(
        "^(?:/api)?/datasets/([^/]+/[^/?]+)(?:/(revision|tree|resolve)/([^/?]+)/?([^?]*))?", 0, 0,
        NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (self->busy > 0) {
        bool limited = g_atomic_int_add(&self->busy, -1) % 2;
        fake_send(call, limited ? 429 : 503,
                  limited ? "RateLimit: \"api\";r=0;t=0\r\n" : "Retry-After: 0\r\n", "");
        return;
    }
    if (!g_regex_match(route, call->path, 0, &match)) {
        refuse(call, 404, NULL);
        return;
    }
    g_autofree char *id = part(match, 1), *verb = part(match, 2), *revision = part(match, 3);
    g_autofree char *path = part(match, 4), *commit = NULL;
    g_autofree char *repository = g_build_filename(self->root, id, NULL);
    g_autofree char *branch = g_build_filename(repository, *revision ? revision : "main", NULL);
    if (!g_file_get_contents(branch, &commit, NULL, NULL))
        commit = g_strdup(revision);
    g_autofree char *top = g_build_filename(repository, commit, NULL);
    bool is_barred = has_mark(repository, "gated") && !has_token(call);
    if (!has_mark(repository, ".") || (has_mark(repository, "private") && !has_token(call)))
        refuse(call, has_token(call) ? 404 : 401, has_token(call) ? "RepoNotFound" : NULL);
    else if (!has_mark(top, "."))
        refuse(call, 404, "RevisionNotFound");
    else if (g_str_equal(verb, "tree"))
        send_tree(self, call, top, path, is_barred && self->hides_lfs);
    else if (!g_str_equal(verb, "resolve"))
        fake_send_json(call, 200, json_pack("{ss ss}", "id", id, "sha", commit));
    else if (is_barred)
        refuse(call, strcasestr(call->head, "\nauthorization:") ? 403 : 401, "GatedRepo");
    else
        send_file(self, call, top, path);
}

fake_hub *fake_hub_start(const char *root) {
    fake_hub *self = g_new0(fake_hub, 1);
    self->root = g_canonicalize_filename(root, NULL);
    self->store = fake_server_start(handle_store, self, true);
    self->site = fake_server_start(handle_site, self, true);
    return self;
}

void fake_hub_stop(fake_hub *self) {
    fake_server_stop(self->site);
    fake_server_stop(self->store);
    g_free(self->root);
    g_free(self);
}
