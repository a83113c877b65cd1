/*
 * The requests of one command, server by server. Each client has a seat at its server, and starts a
 * request only when the server as a whole is within that client's pace. Where several wait, a judge
 * goes first and then the earliest seat, so one task's requests end before the next one's begin.
 * Every call is safe from any thread.
 */
#pragma once

#include "model/client/pace.h"

#include <curl/curl.h>

typedef struct traffic traffic;
typedef struct seat seat;

traffic *traffic_new(void);
void traffic_free(traffic *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(traffic, traffic_free)

/* New: what the addresses of one server have in common. */
char *traffic_server_of(const char *url);

/* With no `shared` traffic the seat has the server to itself. `sleeper` is woken when a request
 * that was refused might be admitted. `most` is the client's concurrency. */
seat *seat_new(traffic *shared, const char *url, bool is_judge, size_t most, CURLM *sleeper);
void seat_free(seat *self);

/* The sum of `most` over the seats at every server. */
size_t seat_sockets_needed(const seat *self);

/* Returns `now`, having counted one more request and told the pace of it; or else when to try
 * again, which is infinite where that waits for a reply. */
double seat_admit(seat *self, struct pace *pace, size_t in_flight, double now);

/* Gives up the places beyond `in_flight`. While it `has_more` to start, later seats get none. */
void seat_report(seat *self, size_t in_flight, bool has_more);
