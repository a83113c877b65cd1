/* What went wrong with a request, and whether trying again can help. */
#pragma once

#include "base/json.h"

enum fault_kind {
    FAULT_NONE,
    /* Worth another attempt: */
    FAULT_PASSING,     /* a server error, or a reply that is cut, late, oversized or malformed */
    FAULT_BUSY,        /* the server asks for less traffic */
    FAULT_UNREACHABLE, /* no connection */
    FAULT_DOUBTFUL,    /* a paid reply that cannot be trusted, and will probably recur */
    /* Final: */
    FAULT_TOO_LONG, /* this item does not fit the model */
    FAULT_ITEM,     /* this item is refused for another reason of its own, such as a filter */
    FAULT_REJECTED, /* the request is refused, and its like may be too */
    FAULT_KEY,      /* no request can succeed until the user mends the key, */
    FAULT_ADDRESS,  /* the address or the model's name, */
    FAULT_QUOTA,    /* or the account */
};

struct fault {
    enum fault_kind kind;
    long status;   /* HTTP's; 0 when none came */
    char *message; /* owned; it may hold secrets until the client hands it on */
    char *param;   /* owned; the field that the server blames, if it names one */
};

void fault_set(struct fault *fault, enum fault_kind kind, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void fault_clear(struct fault *fault);

bool fault_is_final(const struct fault *fault);

/* Whether the message matches a pattern, in any letter case. */
bool fault_says(const struct fault *fault, const char *pattern);

/* Classifies an error reply. `body` is NULL when `text` is not JSON. */
void fault_from_reply(struct fault *fault, long status, const json_t *body, const char *text);
