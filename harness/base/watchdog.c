#include "base/watchdog.h"

#include "base/lock.h"
#include "base/memory.h"
#include "base/os.h"

#include <stdbool.h>

enum { TICK_US = 50000 };

struct watchdog {
    struct allowance allowance;
    void (*stop)(void *context);
    void *context;
    pthread_t thread;
    pthread_mutex_t lock; /* for all that follows */
    pthread_cond_t freed;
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
    g_autoptr(held_lock) held = lock_hold(&self->lock);
    while (!self->is_freed) {
        gint64 due = g_get_real_time() + TICK_US;
        pthread_cond_timedwait(
            &self->freed, &self->lock,
            &(struct timespec){due / G_USEC_PER_SEC, due % G_USEC_PER_SEC * 1000});
        if (self->is_busy && !self->overrun)
            check_job(self);
    }
    return NULL;
}

watchdog *watchdog_new(struct allowance allowance, void (*stop)(void *context), void *context) {
    watchdog *self = g_new(watchdog, 1);
    *self = (watchdog){allowance, stop, context};
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->freed, NULL);
    if (pthread_create(&self->thread, NULL, watch, self) != 0)
        out_of_memory();
    return self;
}

void watchdog_free(watchdog *self) {
    pthread_mutex_lock(&self->lock);
    self->is_freed = true;
    pthread_cond_signal(&self->freed);
    pthread_mutex_unlock(&self->lock);
    pthread_join(self->thread, NULL);
    pthread_mutex_destroy(&self->lock);
    pthread_cond_destroy(&self->freed);
    g_free(self);
}

void watchdog_begin(watchdog *self) {
    g_autoptr(held_lock) held = lock_hold(&self->lock);
    self->is_busy = true;
    self->is_met = false;
    self->overrun = OVERRUN_NONE;
    self->worker = pthread_self();
}

enum overrun watchdog_end(watchdog *self) {
    g_autoptr(held_lock) held = lock_hold(&self->lock);
    self->is_busy = false;
    return self->overrun;
}
