/* A GET that follows redirects, tries again after a passing fault, and can go on from where it was
 * cut off. */
#pragma once

#include "base/error.h"

struct http_request {
    const char *url;
    /* A bearer token, or NULL. It is sent only to the scheme, host and port of `token_for`. */
    const char *token, *token_for;
    bool resumes; /* the content never changes, so a part of it can be asked for */
    gint64 from;  /* if so, how much of it the caller has */
    /* Takes the body's bytes at an offset, which may go back to 0. `total` is 0 if unknown. */
    bool (*receive)(void *context, gint64 offset, const char *data, size_t size, gint64 total,
                    GError **error);
    void *context;
};

struct http_reply {
    long status;    /* the last; 0 when no server answered */
    bool is_remote; /* that came from another origin than `token_for`, or there is none */
    gint64 size;    /* where the body ended */
    char *code;     /* the header X-Error-Code, or NULL */
    char *next;     /* the address of the next page, from the header Link, or NULL */
};

void http_reply_clear(struct http_reply *reply);
typedef struct http_reply http_reply;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(http_reply, http_reply_clear)

/* Whether the whole body came. An error gives the cause alone, with no address and none of the
 * server's words. The reply starts zeroed; clear it either way. */
bool http_get(const struct http_request *request, struct http_reply *reply, GError **error);
