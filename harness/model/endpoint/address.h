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

/* New: the query with its keys hidden, having noted them. */
char *note_query(secrets *known, const char *query);

/* These note the password in "user:password", and those in the proxies' variables. */
void note_user(secrets *known, const char *userinfo);
void note_proxies(secrets *known);
