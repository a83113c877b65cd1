#include "data/download.h"

#include "base/digest.h"
#include "base/file.h"
#include "base/terminal.h"

#include <curl/curl.h>
#include <string.h>

enum { CONNECT_SECONDS = 20, STALL_SECONDS = 60, MOST_REDIRECTS = 10 };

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
    g_autoptr(CURL) curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, (long)MOST_REDIRECTS);
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)STALL_SECONDS);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    CURLcode code = curl_easy_perform(curl);
    if (code == CURLE_OK || code == CURLE_WRITE_ERROR)
        return code == CURLE_OK;
    return fail(error, STATUS_FAILURE,
                "cannot download %s: %s; fetch it another way and give it with --data", url,
                *detail ? detail : curl_easy_strerror(code));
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

char *download_cached(const char *url, const char *sha256, GError **error) {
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
