#include "model/client/pace.h"

#include <math.h>

enum {
    DEFAULT_CONCURRENCY = 16,
    MOST_DOUBLINGS = 4,
    /* By default ten retries then take two minutes, and so outlast a quota for each minute. */
    MOST_DOUBLINGS_WHEN_BUSY = 6,
    TRUSTED_HINTS = 3,
};

static const double DEFAULT_FIRST_WAIT = 0.5;

/* Each round of successes regains one request, or this share of those allowed if that is more. */
static const double RECOVERY = 0.1;

struct pace pace_from(const struct pacing_options *options) {
    double most = options->concurrency ? (double)options->concurrency : DEFAULT_CONCURRENCY;
    return (struct pace){
        .ceiling = most,
        .allowed = most,
        .interval = isnan(options->rpm) ? 0 : 60 / options->rpm,
        .first_wait = isnan(options->retry_wait) ? DEFAULT_FIRST_WAIT : options->retry_wait,
    };
}

void pace_limit(struct pace *self, size_t most) {
    self->ceiling = fmin(self->ceiling, (double)most);
    self->allowed = fmin(self->allowed, self->ceiling);
}

bool pace_has_room(const struct pace *self, size_t in_flight) {
    return (double)in_flight + 1 <= self->allowed;
}

void pace_started(struct pace *self, double now) {
    /* Counting from the planned start keeps late wake-ups from adding up. */
    bool on_time = now - self->next_start < self->interval / 2;
    self->next_start = (on_time ? self->next_start : now) + self->interval;
}

void pace_succeeded(struct pace *self) {
    self->allowed = fmin(self->ceiling, self->allowed + fmax(1 / self->allowed, RECOVERY));
}

void pace_throttled(struct pace *self, double started, double now, double hint) {
    /* Requests that were already in flight at the last cut say nothing of its effect. */
    if (started >= self->last_cut) {
        self->allowed = fmax(1, self->allowed / 2);
        self->last_cut = now;
    }
    self->next_start = fmax(self->next_start, now + hint);
}

double pace_wait(const struct pace *self, unsigned retry, bool busy, double hint) {
    unsigned doublings = MIN(retry, busy ? MOST_DOUBLINGS_WHEN_BUSY : MOST_DOUBLINGS);
    double backoff = ldexp(self->first_wait, (int)doublings) * g_random_double_range(0.75, 1);
    /* Hints that keep proving too short would use up the retries within one spell of a quota. */
    return isnan(hint) || (busy && retry >= TRUSTED_HINTS) ? fmax(backoff, hint) : hint;
}
