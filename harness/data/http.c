#include "data/http.h"

#include <glib.h>
#include <stdbool.h>
#include <unistd.h>

enum { CONNECT_SECONDS = 15 };

/* Where systems keep their authorities: Debian and Arch, Red Hat old and new, SUSE, and Alpine and
 * macOS. The libcurl in a wheel knows only the place of the system that built it. */
static const char *const system_files[] = {"/etc/ssl/certs/ca-certificates.crt",
                                           "/etc/pki/tls/certs/ca-bundle.crt",
                                           "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
                                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"};

/* Those of OpenSSL, Python's requests and the curl command. libcurl itself reads none. */
static const char *const variables[] = {"SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE",
                                        "CURL_CA_BUNDLE"};

/* The first path that the variables name which is a folder, or the first which is not; else NULL.
 */
static const char *named_authorities(bool folder) {
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        const char *path = g_getenv(variables[i]);
        /* SSL_CERT_DIR may list several. */
        if (path && *path &&
            folder ==
                (g_str_has_suffix(variables[i], "_DIR") || g_file_test(path, G_FILE_TEST_IS_DIR)))
            return path;
    }
    return NULL;
}

/* NULL when there is none. */
static const char *system_authorities(void) {
    const char *own = curl_version_info(CURLVERSION_NOW)->cainfo;
    if (!own || access(own, R_OK) == 0)
        return own;
    for (size_t i = 0; i < G_N_ELEMENTS(system_files); i++)
        if (access(system_files[i], R_OK) == 0)
            return system_files[i];
    return NULL;
}

CURL *http_handle_new(void) {
    CURL *handle = curl_easy_init();
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_USERAGENT, "assay");
    const char *named = named_authorities(false), *folder = named_authorities(true);
    const char *file = named ? named : system_authorities();
    curl_easy_setopt(handle, CURLOPT_CAINFO, file);
    curl_easy_setopt(handle, CURLOPT_PROXY_CAINFO, file);
    if (folder) {
        curl_easy_setopt(handle, CURLOPT_CAPATH, folder);
        curl_easy_setopt(handle, CURLOPT_PROXY_CAPATH, folder);
    }
    return handle;
}

const char *http_hint(CURLcode result) {
    bool distrusted =
        result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CACERT_BADFILE;
    return distrusted ? " (SSL_CERT_FILE can name a private authority)" : "";
}
