#include "data/http.h"

#include <glib.h>
#include <stdbool.h>

enum { CONNECT_SECONDS = 15 };

/* The variables by which OpenSSL's users name private authorities. libcurl itself reads neither. */
static const struct {
    const char *variable;
    CURLoption of_server, of_proxy;
} authorities[] = {
    {"SSL_CERT_FILE", CURLOPT_CAINFO, CURLOPT_PROXY_CAINFO},
    {"SSL_CERT_DIR", CURLOPT_CAPATH, CURLOPT_PROXY_CAPATH},
};

CURL *http_handle_new(void) {
    CURL *handle = curl_easy_init();
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_USERAGENT, "assay");
    for (size_t i = 0; i < G_N_ELEMENTS(authorities); i++) {
        const char *path = g_getenv(authorities[i].variable);
        if (path && *path) {
            curl_easy_setopt(handle, authorities[i].of_server, path);
            curl_easy_setopt(handle, authorities[i].of_proxy, path);
        }
    }
    return handle;
}

const char *http_hint(CURLcode result) {
    bool distrusted =
        result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CACERT_BADFILE;
    return distrusted ? " (SSL_CERT_FILE can name a private authority)" : "";
}
