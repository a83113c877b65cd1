/* Finding out how a server can be made to give the log-probabilities of a text. */
#pragma once

#include "model/client/client.h"

enum likelihood_method {
    BY_ECHOED_TEXT, /* /completions with `echo` */
    BY_ECHOED_IDS,  /* the same, with a tokeniser to cut exact windows */
    BY_FORCING,     /* llama-server: a request for each token */
};

struct probe {
    const endpoint *target;
    const char *prefix; /* --prefix as typed, or NULL */
    enum likelihood_method method;
    /* The start goes before every prompt. The lead, which includes it, goes before a text whose
     * first token is to be scored. Text serves BY_ECHOED_TEXT, and ids the others. */
    const char *start;
    char *lead;
    json_t *start_ids, *lead_ids;
    json_t *plain_id;              /* of an ASCII token */
    size_t slots;                  /* llama-server's, or 0 */
    struct shortlists *shortlists; /* logprobs/shortlist.h; NULL where they are not used */
};

/* Refuses a server that has no method. `windows` says that long texts must be cut. */
bool probe_run(struct probe *self, client *http, bool windows, GError **error);
void probe_clear(struct probe *self);

/* New: a request to ROUTE_TOKENIZE, and the ids in its reply, or NULL. */
json_t *tokenize_request(const endpoint *target, const json_t *text, bool with_start);
json_t *tokenize_reply(const json_t *reply);

/* How many requests llama-server works on at once, from its reply to ROUTE_PROPS; else 0. */
size_t props_slots(const json_t *props);
