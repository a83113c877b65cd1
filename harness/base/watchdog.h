/* A thread that stops jobs which take too much processor time or memory, for a library that has no
 * limits of its own. It watches one job at a time, and costs a short job next to nothing. */
#pragma once

#include <stddef.h>

struct allowance {
    double seconds; /* of the job's own thread, so a busy machine changes nothing */
    size_t bytes;   /* by which the process may grow */
};

enum overrun { OVERRUN_NONE, OVERRUN_TIME, OVERRUN_MEMORY };

typedef struct watchdog watchdog;

/* `stop` is called on the watchdog's thread, only during a job, and must make that end soon. */
watchdog *watchdog_new(struct allowance allowance, void (*stop)(void *context), void *context);
void watchdog_free(watchdog *self);

/* Around a job, on its thread. */
void watchdog_begin(watchdog *self);
enum overrun watchdog_end(watchdog *self);
