#include "data/data_files.h"

#include "base/digest.h"
#include "base/file.h"
#include "base/terminal.h"
#include "data/http.h"
#include "data/row_file.h"

#include <glob.h>

/* ---- Data that a task names by address, fetched once into the user's cache ------------------ */

enum { STALL_SECONDS = 60, MOST_REDIRECTS = 10 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURL, curl_easy_cleanup)

struct transfer {
    new_file *file;
    digester *content;
    GError **error;
};

static size_t receive(char *data, size_t size, size_t count, void *context) {
    struct transfer *transfer = context;
    digester_add(transfer->content, data, size * count);
    return new_file_write(transfer->file, data, size * count, transfer->error) ? size * count : 0;
}

static bool fetch(const char *url, struct transfer *transfer, GError **error) {
    char detail[CURL_ERROR_SIZE] = "";
    g_autoptr(CURL) curl = http_handle_new();
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, (long)MOST_REDIRECTS);
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)STALL_SECONDS);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    CURLcode code = curl_easy_perform(curl);
    if (code == CURLE_OK || code == CURLE_WRITE_ERROR)
        return code == CURLE_OK;
    return fail(error, STATUS_FAILURE,
                "cannot download %s: %s%s; fetch it another way and give it with --data", url,
                *detail ? detail : curl_easy_strerror(code), http_hint(code));
}

static bool download(const char *url, const char *sha256, const char *path, GError **error) {
    g_autofree char *folder = g_path_get_dirname(path);
    if (!folder_make(folder, error))
        return false;
    g_autoptr(new_file) file = new_file_open(path, error);
    if (!file)
        return false;
    warn("downloading %s", url);
    g_autoptr(digester) content = digester_new();
    if (!fetch(url, &(struct transfer){file, content, error}, error))
        return false;
    g_autofree char *found = digester_finish_hex(content);
    if (!g_str_equal(found, sha256))
        return fail(error, STATUS_FAILURE,
                    "%s has the SHA-256 %s, but the task expects %s; nothing was kept", url, found,
                    sha256);
    return new_file_commit(file, error);
}

/* New: the last part of the address, which keeps the extension that tells the format. */
static char *file_name(const char *url) {
    g_autofree char *path = g_strndup(url, strcspn(url, "?#"));
    char *name = g_strdup(strrchr(path, '/') + 1);
    return g_strcanon(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS ".-", '_');
}

/* New: the path of the cached file, whose content has that SHA-256. */
static char *download_cached(const char *url, const char *sha256, GError **error) {
    if (!g_str_has_prefix(url, "https://") && !g_str_has_prefix(url, "http://")) {
        bad_input(error, "the data's url must start with https:// or http://, not '%s'", url);
        return NULL;
    }
    g_autofree char *digest = g_ascii_strdown(sha256 ? sha256 : "", -1);
    if (strlen(digest) != 2 * (size_t)DIGEST_BYTES || digest[strspn(digest, "0123456789abcdef")]) {
        bad_input(error, "data with a url needs `sha256`, the 64 digits that sha256sum prints");
        return NULL;
    }
    g_autofree char *name = file_name(url);
    g_autofree char *path = g_strdup_printf("%s/assay/%s-%s", g_get_user_cache_dir(), digest, name);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) && !download(url, digest, path, error))
        return NULL;
    return g_steal_pointer(&path);
}

/* ---- Finding the files ---------------------------------------------------------------------- */

bool is_address(const char *path) {
    return g_str_has_prefix(path, "hf://") || g_str_has_prefix(path, "https://") ||
           g_str_has_prefix(path, "http://");
}

/* New: what the * in the last part of a pattern, which may be NULL, matches in a file's name; or
 * else the name's stem. A pattern with no * gives its own, so a renamed copy has the same items. */
static char *stem_by_pattern(const char *pattern, const char *path) {
    g_autofree char *wanted = g_path_get_basename(pattern ? pattern : "");
    g_autofree char *name = g_path_get_basename(path);
    if (pattern && !strpbrk(pattern, "*?["))
        return file_stem(pattern);
    if (!strchr(wanted, '*') || !g_pattern_match_simple(wanted, name))
        return file_stem(path);
    size_t before = strcspn(wanted, "*"), after = strlen(strrchr(wanted, '*') + 1);
    return g_strndup(name + before, strlen(name) - before - after);
}

static void add_file(GArray *found, const char *name, const char *stored, const char *pattern,
                     const char *sha256) {
    g_autofree char *stem = stem_by_pattern(pattern, name);
    g_autofree char *valid = g_utf8_make_valid(stem, -1);
    struct data_file file = {g_intern_string(name), g_intern_string(stored), g_intern_string(valid),
                             g_intern_string(sha256)};
    g_array_append_val(found, file);
}

/* The folder may also be the pattern's own, as `test` is for a pattern that starts with "test/". */
static bool add_matches(const char *folder, const char *pattern, GArray *found, GError **error) {
    g_autoptr(GString) whole = g_string_new("");
    for (const char *at = folder; *at; at++)
        g_string_append_printf(whole, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
    g_string_append(whole, g_str_has_suffix(folder, "/") ? "" : "/");
    size_t start = whole->len;
    glob_t matches = {0};
    bool any = glob(g_string_append(whole, pattern)->str, 0, NULL, &matches) == 0;
    if (!any && strchr(pattern, '/')) {
        g_string_erase(whole, (gssize)start, strrchr(pattern, '/') + 1 - pattern);
        any = glob(whole->str, 0, NULL, &matches) == 0;
    }
    for (size_t i = 0; any && i < matches.gl_pathc; i++)
        add_file(found, matches.gl_pathv[i], matches.gl_pathv[i], pattern, NULL);
    globfree(&matches);
    return any || bad_input(error, "no file in %s matches %s; name the folder that holds them",
                            folder, pattern);
}

static bool add_location(struct data_location location, const char *pattern, GArray *found,
                         GError **error) {
    if (location.url) {
        g_autofree char *copy = download_cached(location.url, location.sha256, error);
        g_autofree char *name = g_strndup(location.url, strcspn(location.url, "?#"));
        if (copy)
            add_file(found, name, copy, pattern, location.sha256);
        return copy != NULL;
    }
    if (pattern && g_file_test(location.path, G_FILE_TEST_IS_DIR))
        return add_matches(location.path, pattern, found, error);
    add_file(found, location.path, location.path, pattern, NULL);
    return true;
}

static bool add_source(const struct data_source *source, GArray *found, GError **error) {
    struct data_location one = {source->path, source->url, source->sha256};
    if (one.path || one.url)
        return add_location(one, source->files, found, error);
    for (size_t i = 0; i < source->listed_count; i++)
        if (!add_location(source->listed[i], source->files, found, error))
            return false;
    if (found->len)
        return true;
    if (source->files)
        return bad_input(
            error, "this task has no data of its own; name the folder that holds %s with --data",
            source->files);
    return bad_input(error, "this task has no data of its own; name a file of items with --data");
}

GArray *data_files(const struct data_source *source, GError **error) {
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(struct data_file));
    return add_source(source, found, error) ? g_steal_pointer(&found) : NULL;
}

json_t *data_describe(const struct data_source *source, const GArray *files) {
    const char *named = source->path ? source->path : source->url;
    g_autofree char *shown =
        g_utf8_make_valid(named ? named : g_array_index(files, struct data_file, 0).name, -1);
    g_autoptr(json_t) downloads = json_array(), filters = json_array();
    for (size_t i = 0; i < files->len; i++) {
        const struct data_file *each = &g_array_index(files, struct data_file, i);
        if (each->sha256)
            json_array_append_new(downloads,
                                  json_pack("{ss ss}", "url", each->name, "sha256", each->sha256));
    }
    const struct expressions *all = &source->expressions;
    for (size_t i = 0; i < all->filters; i++)
        json_array_append_new(filters, json_string(all->list[all->fields + i].text));
    return json_pack("{ss sO* sO*}", "source", shown, "downloads",
                     json_array_size(downloads) ? downloads : NULL, "where",
                     all->filters ? filters : NULL);
}
