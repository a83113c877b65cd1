/* How fast requests may start. Times are seconds on any steady clock. */
#pragma once

#include "model/endpoint/endpoint_options.h"

struct pace {
    double ceiling;  /* --concurrency */
    double allowed;  /* in flight now: halved when the server is busy, and regained by successes */
    double interval; /* between starts, from --rpm */
    double next_start; /* nothing starts before this */
    double last_cut;
    double first_wait;
};

struct pace pace_from(const struct pacing_options *options);

/* Lowers the ceiling. */
void pace_limit(struct pace *self, size_t most);

bool pace_has_room(const struct pace *self, size_t in_flight);
void pace_started(struct pace *self, double now);
void pace_succeeded(struct pace *self);

/* A request that began at `started` was told to slow down, for `hint` seconds (or NaN). */
void pace_throttled(struct pace *self, double started, double now, double hint);

/* The wait before a request's retry number `retry`, from 0. `busy` says that the server asked for
 * less traffic, and `hint` is the wait that it named, or NaN. */
double pace_wait(const struct pace *self, unsigned retry, bool busy, double hint);
