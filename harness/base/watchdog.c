#include "base/watchdog.h"

#include "base/os.h"

#include <glib.h>
#include <pthread.h>
#include <stdbool.h>

enum { TICK_US = 50000 };

struct watchdog {
    struct allowance allowance;
    void (*stop)(void *context);
    void *context;
    GThread *thread;
    GMutex lock; /* for all that follows */
    GCond freed;
    bool is_freed, is_busy;
    bool is_met; /* the job has been seen at a tick, and `start` was taken then */
    pthread_t worker;
    struct allowance start;
    enum overrun overrun;
};

static void check_job(watchdog *self) {
    struct allowance now = {os_thread_seconds(self->worker), os_peak_bytes()};
    if (!self->is_met)
        self->start = now;
    self->is_met = true;
    if (now.bytes - self->start.bytes > self->allowance.bytes)
        self->overrun = OVERRUN_MEMORY;
    else if (now.seconds - self->start.seconds > self->allowance.seconds)
        self->overrun = OVERRUN_TIME;
    if (self->overrun)
        self->stop(self->context);
}

static void *watch(void *context) {
    watchdog *self = context;
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&self->lock);
    while (!self->is_freed) {
        g_cond_wait_until(&self->freed, &self->lock, g_get_monotonic_time() + TICK_US);
        if (self->is_busy && !self->overrun)
            check_job(self);
    }
    return NULL;
}

watchdog *watchdog_new(struct allowance allowance, void (*stop)(void *context), void *context) {
    watchdog *self = g_new(watchdog, 1);
    *self = (watchdog){allowance, stop, context};
    g_mutex_init(&self->lock);
    g_cond_init(&self->freed);
    self->thread = g_thread_new("watchdog", watch, self);
    return self;
}

void watchdog_free(watchdog *self) {
    g_mutex_lock(&self->lock);
    self->is_freed = true;
    g_cond_signal(&self->freed);
    g_mutex_unlock(&self->lock);
    g_thread_join(self->thread);
    g_mutex_clear(&self->lock);
    g_cond_clear(&self->freed);
    g_free(self);
}

void watchdog_begin(watchdog *self) {
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&self->lock);
    self->is_busy = true;
    self->is_met = false;
    self->overrun = OVERRUN_NONE;
    self->worker = pthread_self();
}

enum overrun watchdog_end(watchdog *self) {
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&self->lock);
    self->is_busy = false;
    return self->overrun;
}
