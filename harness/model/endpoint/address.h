/* A server's address as users give it: the routes below it, and the keys within it. */
#pragma once

#include "model/dialects/dialect.h"
#include "model/endpoint/secrets.h"

/* The dialect's own address, and those at a server's root that log-probabilities need. */
enum route { ROUTE_MAIN, ROUTE_TOKENIZE, ROUTE_COMPLETION, ROUTE_PROPS, ROUTE_COUNT };

/* New: the path of a route, from the path of the address that was given. */
char *route_path(const struct dialect *dialect, const char *given, enum route route);

/* New: the scheme, host and port, or NULL for what is no address. */
char *origin_of(const char *url);
bool same_server(const char *url, const char *other);

bool is_loopback(const char *host);

/* How good a server's claim is to a key that the user has not named for it. */
enum key_claim {
    CLAIM_NONE,
    CLAIM_LOCAL, /* it is on this machine */
    CLAIM_OWNER, /* it is the provider's, or the one that the provider's clients are sent to */
};

/* `configured` is the value of the dialect's `url_variable`, or NULL. */
enum key_claim key_claim_of(const char *url, const struct dialect *dialect, const char *configured);

/* New: the query with its keys hidden, having noted them. */
char *note_query(secrets *known, const char *query);

/* These note the password in "user:password", and those in the proxies' variables. */
void note_user(secrets *known, const char *userinfo);
void note_proxies(secrets *known);
