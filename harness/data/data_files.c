#include "data/data_files.h"

#include "base/digest.h"
#include "base/file.h"
#include "base/terminal.h"
#include "data/http.h"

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

/* ---- Files on disk -------------------------------------------------------------------------- */

/* New: the file or folder. */
static char *locate(const struct data_source *source, GError **error) {
    if (source->path)
        return g_strdup(source->path);
    if (source->url)
        return download_cached(source->url, source->sha256, error);
    if (source->files)
        bad_input(error,
                  "this task has no data of its own; name the folder that holds %s with --data",
                  source->files);
    else
        bad_input(error, "this task has no data of its own; name a file of items with --data");
    return NULL;
}

char *data_file_stem(const char *pattern, const char *path) {
    g_autofree char *wanted = g_path_get_basename(pattern);
    g_autofree char *name = g_path_get_basename(path);
    if (!strchr(wanted, '*') || !g_pattern_match_simple(wanted, name))
        return file_stem(path);
    size_t before = strcspn(wanted, "*"), after = strlen(strrchr(wanted, '*') + 1);
    g_autofree char *part = g_strndup(name + before, strlen(name) - before - after);
    return g_utf8_make_valid(part, -1);
}

static bool add_matches(const char *folder, const char *pattern, GPtrArray *paths, GError **error) {
    g_autoptr(GString) whole = g_string_new("");
    for (const char *at = folder; *at; at++)
        g_string_append_printf(whole, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
    g_string_append_printf(whole, "%s%s", g_str_has_suffix(folder, "/") ? "" : "/", pattern);
    glob_t matches = {0};
    if (glob(whole->str, 0, NULL, &matches) == 0)
        for (size_t i = 0; i < matches.gl_pathc; i++)
            g_ptr_array_add(paths, g_strdup(matches.gl_pathv[i]));
    globfree(&matches);
    return paths->len ||
           bad_input(error, "no file in %s matches %s; name the folder that holds them", folder,
                     pattern);
}

GPtrArray *data_files(const struct data_source *source, GError **error) {
    g_autofree char *path = locate(source, error);
    if (!path)
        return NULL;
    const char *pattern = source->files;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    if (!pattern || !g_file_test(path, G_FILE_TEST_IS_DIR))
        g_ptr_array_add(paths, g_steal_pointer(&path));
    else if (!add_matches(path, pattern, paths, error))
        return NULL;
    return g_steal_pointer(&paths);
}
