#include "data/remote/http_get.h"

#include "base/terminal.h"
#include "data/http.h"

enum {
    STALL_SECONDS = 60,
    MOST_REDIRECTS = 10,
    MOST_RETRIES = 5, /* in a row, without a byte gained */
    LONGEST_WAIT_SECONDS = 600,
    HTTP_PARTIAL = 206,
    HTTP_BEYOND_END = 416,
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURL, curl_easy_cleanup)

struct attempt {
    const struct http_request *request;
    struct http_reply *reply;
    CURL *curl;
    bool has_body;
    gint64 total;
    gint64 wait;    /* the seconds that the server asked for; negative if it did not */
    char *location; /* the header of that name, or NULL */
    GError *error;  /* from `receive` */
    char detail[CURL_ERROR_SIZE];
};

void http_reply_clear(struct http_reply *reply) {
    g_clear_pointer(&reply->code, g_free);
    g_clear_pointer(&reply->next, g_free);
}

/* New: an address's scheme, host and port, as libcurl reads them; NULL unless it is for HTTP. */
static char *origin_of(const char *url) {
    CURLU *parsed = curl_url();
    char *scheme = NULL, *host = NULL, *port = NULL, *origin = NULL;
    if (url && !curl_url_set(parsed, CURLUPART_URL, url, CURLU_ALLOW_SPACE) &&
        !curl_url_get(parsed, CURLUPART_SCHEME, &scheme, 0) &&
        !curl_url_get(parsed, CURLUPART_HOST, &host, 0) &&
        !curl_url_get(parsed, CURLUPART_PORT, &port, CURLU_DEFAULT_PORT) &&
        (g_str_equal(scheme, "https") || g_str_equal(scheme, "http")))
        origin = g_strdup_printf("%s://%s:%s", scheme, host, port);
    curl_free(scheme);
    curl_free(host);
    curl_free(port);
    curl_url_cleanup(parsed);
    return origin;
}

/* New: the address that a link leads to; NULL if it is malformed. */
static char *resolve(const char *from, const char *link) {
    CURLU *parsed = curl_url();
    char *whole = NULL;
    if (!curl_url_set(parsed, CURLUPART_URL, from, CURLU_ALLOW_SPACE) &&
        !curl_url_set(parsed, CURLUPART_URL, link, CURLU_ALLOW_SPACE))
        curl_url_get(parsed, CURLUPART_URL, &whole, 0);
    char *copy = g_strdup(whole);
    curl_free(whole);
    curl_url_cleanup(parsed);
    return copy;
}

/* New: the first group of a pattern in a header's line, or NULL. */
static char *capture(const char *pattern, const char *line) {
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, line, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static size_t on_header(char *data, size_t size, size_t count, void *context) {
    struct attempt *self = context;
    struct http_reply *reply = self->reply;
    g_autofree char *line = g_strndup(data, size * count);
    if (!self->location)
        self->location = capture("^location: *(.*\\S)", line);
    if (!reply->code)
        reply->code = capture("^x-error-code: *(\\w+)", line);
    if (!reply->next)
        reply->next = capture("^link:.*<([^>]+)> *; *rel=\"?next\\b", line);
    /* Hugging Face gives this one with every reply, as the time until its quota starts again. */
    g_autofree char *reset = capture("^ratelimit:.*\\br=0 *; *t=(\\d{1,9})", line);
    g_autofree char *asked = capture("^retry-after: *(\\d{1,9})\\s*$", line);
    if (reset || (asked && self->wait < 0))
        self->wait = g_ascii_strtoll(reset ? reset : asked, NULL, 10);
    return size * count;
}

static size_t on_body(char *data, size_t size, size_t count, void *context) {
    struct attempt *self = context;
    struct http_reply *reply = self->reply;
    curl_easy_getinfo(self->curl, CURLINFO_RESPONSE_CODE, &reply->status);
    if (reply->status / 100 != 2)
        return 0; /* nobody reads an error's page, and it may never end */
    if (!self->has_body) {
        curl_off_t length = 0;
        curl_easy_getinfo(self->curl, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
        if (reply->status != HTTP_PARTIAL)
            reply->size = 0;
        self->total = length > 0 ? reply->size + length : 0;
        self->has_body = true;
    }
    if (!self->request->receive(self->request->context, reply->size, data, size * count,
                                self->total, &self->error))
        return 0;
    reply->size += (gint64)(size * count);
    return size * count;
}

/* Sends one request, which follows no redirect. */
static CURLcode send_to(struct attempt *self, const char *url) {
    const struct http_request *request = self->request;
    struct http_reply *reply = self->reply;
    g_autofree char *origin = origin_of(url), *trusted = origin_of(request->token_for);
    http_reply_clear(reply);
    reply->status = 0;
    if (!origin)
        return CURLE_URL_MALFORMAT;
    reply->is_remote = !trusted || g_ascii_strcasecmp(origin, trusted) != 0;
    g_autofree char *bearer = request->token && !reply->is_remote
                                  ? g_strconcat("Authorization: Bearer ", request->token, NULL)
                                  : NULL;
    struct curl_slist *headers = bearer ? curl_slist_append(NULL, bearer) : NULL;
    g_autofree char *range = g_strdup_printf("%" G_GINT64_FORMAT "-", reply->size);
    curl_easy_setopt(self->curl, CURLOPT_URL, url);
    curl_easy_setopt(self->curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(self->curl, CURLOPT_RANGE, request->resumes && reply->size ? range : NULL);
    self->has_body = false;
    self->wait = -1;
    CURLcode result = curl_easy_perform(self->curl);
    curl_slist_free_all(headers);
    curl_easy_getinfo(self->curl, CURLINFO_RESPONSE_CODE, &reply->status);
    if (reply->status / 100 == 2 && reply->status != HTTP_PARTIAL && !self->has_body && !result)
        reply->size = 0;
    return result;
}

/* Redirects are followed here and not by libcurl, whose care of the token varies with its age. */
static CURLcode follow(struct attempt *self) {
    g_autofree char *url = g_strdup(self->request->url);
    for (int hops = 0; hops <= MOST_REDIRECTS; hops++) {
        CURLcode result = send_to(self, url);
        g_autofree char *location = g_steal_pointer(&self->location);
        if (self->reply->status / 100 != 3 || !location)
            return result;
        g_autofree char *from = url;
        url = resolve(from, location);
    }
    return CURLE_TOO_MANY_REDIRECTS;
}

/* Whether the same request may fare better. A server that cannot be reached at all is not waited
 * for, since many machines have no network. */
static bool is_passing(CURLcode result, long status) {
    if (status / 100 > 2)
        return status == 408 || status == 429 || status == 500 || (status >= 502 && status <= 504);
    return status || result == CURLE_GOT_NOTHING || result == CURLE_RECV_ERROR;
}

static bool fail_attempt(const struct attempt *self, CURLcode result, GError **error) {
    long status = self->reply->status;
    if (status / 100 > 2 && result != CURLE_TOO_MANY_REDIRECTS)
        return fail(error, STATUS_FAILURE, "the server answers with HTTP status %ld", status);
    return fail(error, STATUS_FAILURE, "%s%s",
                *self->detail && !status ? self->detail : curl_easy_strerror(result),
                http_hint(result));
}

bool http_get(const struct http_request *request, struct http_reply *reply, GError **error) {
    g_autoptr(CURL) curl = http_handle_new();
    struct attempt attempt = {request, reply, curl};
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)STALL_SECONDS);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, attempt.detail);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, &attempt);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &attempt);
    gint64 furthest = reply->size = request->from;
    for (int retries = 0;; retries++) {
        CURLcode result = follow(&attempt);
        if (attempt.error) {
            g_propagate_error(error, attempt.error);
            return false;
        }
        if ((!result && reply->status / 100 == 2) ||
            (reply->status == HTTP_BEYOND_END && request->resumes && reply->size))
            return true;
        if (request->resumes && reply->size > furthest) {
            furthest = reply->size;
            retries = -1;
            continue;
        }
        gint64 wait = attempt.wait >= 0 ? attempt.wait : 1 << retries;
        if (!is_passing(result, reply->status) || retries == MOST_RETRIES ||
            wait > LONGEST_WAIT_SECONDS)
            return fail_attempt(&attempt, result, error);
        if (wait > 2)
            warn("the download has met a fault; trying again in %d seconds", (int)wait);
        g_usleep((gulong)wait * G_USEC_PER_SEC);
    }
}
