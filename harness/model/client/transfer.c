#include "model/client/transfer.h"

#include "base/limits.h"
#include "data/http.h"
#include "model/client/event_stream.h"
#include "model/cost/price.h"
#include "model/reply.h"

#include <math.h>
#include <string.h>

enum {
    TIMEOUT_SECONDS = 600,
    SLOW_TOKENS_A_SECOND = 5,
    MOST_REDIRECTS = 3,
    KEPT_BUFFER_BYTES = 64 << 10,
};

struct transfer {
    const endpoint *target;
    CURL *handle;
    struct curl_slist *headers;
    GString *request, *reply;
    unsigned redirects;
    bool wants_stream;
    size_t samples;       /* the request's `n`, or 0 */
    event_stream *stream; /* once the reply proves to be one */
    size_t received;
    double hint_seconds, hint_milliseconds;
    enum { ADVICE_NONE, ADVICE_RETRY, ADVICE_GIVE_UP } advice;
    char reason[CURL_ERROR_SIZE];
};

static long status_of(const transfer *self) {
    long status = 0;
    curl_easy_getinfo(self->handle, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

/* A server may answer a request for a stream with plain JSON, above all when it refuses. */
static bool begins_stream(const transfer *self, char first) {
    return self->wants_stream && !self->reply->len && first != '{' && status_of(self) == 200;
}

static size_t receive_body(const char *bytes, size_t one G_GNUC_UNUSED, size_t size, void *data) {
    transfer *self = data;
    self->received += size;
    if (self->received > LIMIT_REPLY_BYTES || !size)
        return 0;
    if (!self->stream && begins_stream(self, bytes[0]))
        self->stream = event_stream_new(self->samples);
    if (self->stream)
        event_stream_feed(self->stream, bytes, size);
    else
        g_string_append_len(self->reply, bytes, (gssize)size);
    return size;
}

/* New: the value, when the line is a header of this name. */
static char *value_of(const char *name, const char *line, size_t size) {
    size_t name_size = strlen(name);
    if (size <= name_size || g_ascii_strncasecmp(line, name, name_size) != 0)
        return NULL;
    return g_strstrip(g_strndup(line + name_size, size - name_size));
}

static double parse_wait(const char *text) {
    char *end;
    double number = g_ascii_strtod(text, &end);
    if (end != text && !*end)
        return number >= 0 ? number : NAN;
    time_t date = curl_getdate(text, NULL);
    return date < 0 ? NAN : MAX(difftime(date, time(NULL)), 0);
}

static size_t receive_header(const char *line, size_t one G_GNUC_UNUSED, size_t size, void *data) {
    transfer *self = data;
    g_autofree char *seconds = value_of("retry-after:", line, size);
    g_autofree char *milliseconds = value_of("retry-after-ms:", line, size);
    g_autofree char *advice = value_of("x-should-retry:", line, size);
    if (seconds)
        self->hint_seconds = parse_wait(seconds);
    if (milliseconds)
        self->hint_milliseconds = parse_wait(milliseconds);
    if (advice)
        self->advice = strcmp(advice, "false") == 0 ? ADVICE_GIVE_UP : ADVICE_RETRY;
    return size;
}

transfer *transfer_new(const endpoint *target, void *owner) {
    transfer *self = g_new(transfer, 1);
    *self = (transfer){.target = target,
                       .handle = http_handle_new(),
                       .request = g_string_new(NULL),
                       .reply = g_string_new(NULL)};
    /* Without this, libcurl waits for a go-ahead before it sends a long prompt. */
    self->headers = curl_slist_append(NULL, "Expect:");
    for (guint i = 0; i < target->headers->len; i++)
        self->headers = curl_slist_append(self->headers, target->headers->pdata[i]);
    /* A proxy would see the key, and would take this address for its own. */
    if (target->is_local)
        curl_easy_setopt(self->handle, CURLOPT_PROXY, "");
    curl_easy_setopt(self->handle, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(self->handle, CURLOPT_MAXFILESIZE, (long)LIMIT_REPLY_BYTES);
    curl_easy_setopt(self->handle, CURLOPT_HTTPHEADER, self->headers);
    curl_easy_setopt(self->handle, CURLOPT_PRIVATE, owner);
    curl_easy_setopt(self->handle, CURLOPT_ERRORBUFFER, self->reason);
    curl_easy_setopt(self->handle, CURLOPT_WRITEFUNCTION, receive_body);
    curl_easy_setopt(self->handle, CURLOPT_WRITEDATA, self);
    curl_easy_setopt(self->handle, CURLOPT_HEADERFUNCTION, receive_header);
    curl_easy_setopt(self->handle, CURLOPT_HEADERDATA, self);
    return self;
}

static void forget_reply(transfer *self) {
    g_clear_pointer(&self->stream, event_stream_free);
    if (self->reply->allocated_len > KEPT_BUFFER_BYTES) {
        g_string_free(self->reply, TRUE);
        self->reply = g_string_new(NULL);
    }
    g_string_truncate(self->reply, 0);
    self->received = 0;
}

void transfer_free(transfer *self) {
    forget_reply(self);
    curl_easy_cleanup(self->handle);
    curl_slist_free_all(self->headers);
    g_string_free(self->request, TRUE);
    g_string_free(self->reply, TRUE);
    g_free(self);
}

static CURL *aim(transfer *self, const char *url) {
    forget_reply(self);
    self->hint_seconds = self->hint_milliseconds = NAN;
    self->advice = ADVICE_NONE;
    curl_easy_setopt(self->handle, CURLOPT_URL, url);
    return self->handle;
}

/* A reply that we give up on is still paid for, so a long one is given longer. */
static double timeout_for(const endpoint *target, const json_t *body, size_t samples) {
    if (!isnan(target->pacing->request_timeout))
        return target->pacing->request_timeout;
    double tokens = fmin(fmax(output_limit(target, body), 0), LIMIT_TOKENS);
    return (TIMEOUT_SECONDS + tokens / SLOW_TOKENS_A_SECOND) * (double)MAX(samples, 1);
}

CURL *transfer_prepare(transfer *self, enum route route, const json_t *body) {
    self->redirects = 0;
    json_int_t samples = json_integer_value(json_object_get(body, "n"));
    self->samples = self->target->dialect->takes_n && samples > 1 ? (size_t)samples : 0;
    double timeout = timeout_for(self->target, body, self->samples);
    curl_easy_setopt(self->handle, CURLOPT_TIMEOUT_MS, (long)ceil(timeout * 1000));
    self->wants_stream = json_is_true(json_object_get(body, "stream"));
    if (body) {
        json_append_line(g_string_truncate(self->request, 0), body);
        curl_easy_setopt(self->handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)self->request->len);
        curl_easy_setopt(self->handle, CURLOPT_POSTFIELDS, self->request->str);
    } else {
        curl_easy_setopt(self->handle, CURLOPT_HTTPGET, 1L);
    }
    return aim(self, self->target->urls[route]);
}

static const char *redirect_of(const transfer *self) {
    char *url = NULL;
    curl_easy_getinfo(self->handle, CURLINFO_REDIRECT_URL, &url);
    return url;
}

/* libcurl's own following would carry x-api-key and the user's headers to any host. */
CURL *transfer_follow(transfer *self) {
    if (!redirect_of(self) || self->redirects++ >= MOST_REDIRECTS)
        return NULL;
    g_autofree char *url = g_strdup(redirect_of(self));
    return same_server(self->target->urls[ROUTE_MAIN], url) ? aim(self, url) : NULL;
}

/* Whether the request never left. libcurl's timers cannot tell: from 8.17 it sets them all, even
 * when no connection is made. */
static bool failed_to_connect(const transfer *self, CURLcode result) {
    long tunnel_status = 0, bytes_sent = 0;
    curl_easy_getinfo(self->handle, CURLINFO_HTTP_CONNECTCODE, &tunnel_status);
    curl_easy_getinfo(self->handle, CURLINFO_REQUEST_SIZE, &bytes_sent);
    switch (result) {
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_URL_MALFORMAT:
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
    case CURLE_SSL_CONNECT_ERROR:
        return true;
    default: /* A time-out, say, may come before the request or after it. */
        return tunnel_status >= 300 || !bytes_sent;
    }
}

static void read_failure(const transfer *self, CURLcode result, struct fault *fault) {
    const char *reason = *self->reason ? self->reason : curl_easy_strerror(result);
    if (result == CURLE_FILESIZE_EXCEEDED || self->received > LIMIT_REPLY_BYTES)
        fault_set(fault, FAULT_PASSING, "the reply is larger than the limit of %d MiB",
                  LIMIT_REPLY_BYTES >> 20);
    else if (*http_hint(result))
        fault_set(fault, FAULT_ADDRESS, "%s%s", reason, http_hint(result));
    else if (failed_to_connect(self, result))
        fault_set(fault, FAULT_UNREACHABLE, "%s", reason);
    else if (result == CURLE_OPERATION_TIMEDOUT)
        fault_set(fault, FAULT_PASSING,
                  "%s (a slow server needs a longer --request-timeout or a lower --concurrency)",
                  reason);
    else
        fault_set(fault, FAULT_PASSING, "%s", reason);
}

static void follow_advice(const transfer *self, struct fault *fault) {
    if (self->advice == ADVICE_GIVE_UP && !fault_is_final(fault))
        fault->kind = fault->status == 429 ? FAULT_QUOTA : FAULT_REJECTED;
    else if (self->advice == ADVICE_RETRY && fault_is_final(fault) && fault->kind != FAULT_QUOTA)
        fault->kind = FAULT_PASSING;
}

static json_t *read_reply(transfer *self, struct fault *fault) {
    long status = status_of(self);
    if (redirect_of(self)) {
        g_autofree char *origin = origin_of(redirect_of(self));
        fault_set(fault, FAULT_ADDRESS, "HTTP %ld: a redirect to %s, which was not followed",
                  status, origin ? origin : "a malformed address");
        fault->status = status;
        return NULL;
    }
    g_autoptr(json_t) body = self->stream ? event_stream_finish(self->stream)
                                          : reply_parse(self->reply->str, self->reply->len);
    if (status < 300 && !body) {
        fault_set(fault, FAULT_PASSING, "the reply is not JSON: %s", self->reply->str);
    } else if ((status >= 300 || reply_error(body)) && !reply_ran_out(body)) {
        fault_from_reply(fault, status, body, self->reply->str);
        follow_advice(self, fault);
    }
    return fault->kind ? NULL : g_steal_pointer(&body);
}

json_t *transfer_finish(transfer *self, CURLcode result, struct fault *fault) {
    json_t *body = NULL;
    /* A stream that has ended holds the whole reply, whatever then became of its connection. */
    if (result == CURLE_OK || (self->stream && event_stream_ended(self->stream)))
        body = read_reply(self, fault);
    else
        read_failure(self, result, fault);
    forget_reply(self);
    return body;
}

double transfer_wait_hint(const transfer *self) {
    return isnan(self->hint_milliseconds) ? self->hint_seconds : self->hint_milliseconds / 1000;
}
