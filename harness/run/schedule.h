/*
 * The live runs of one command, each on a thread of its own. A server takes its runs one after
 * another, a model at a time, so that its caches serve one kind of prompt. The next run starts as
 * soon as the last has begun every sample, and model/client/traffic.h gives it the places that fall
 * free. Different servers are asked at once.
 */
#pragma once

#include "run/live.h"

#define NOT_STARTED "not started, since the command was interrupted"

struct appointment {
    const struct endpoint_options *model;
    const char *label; /* for its warnings and progress; may be NULL */
    void *owner;
};

/* These are called on the thread of schedule_run, with an appointment's owner. */
struct schedule_calls {
    /* Its live run, checked; or NULL on an error. It comes one run ahead of need. */
    live *(*open)(void *owner, GError **error);
    /* Takes the stored run, or else the error. It comes once for each, in any order. */
    void (*ended)(void *owner, run *done, GError *error);
};

/* `appointments` holds struct appointment. After a Ctrl-C, those not yet started end unstarted. */
void schedule_run(const GArray *appointments, const struct schedule_calls *calls);
