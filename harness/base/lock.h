/* Locks are those of pthreads, since ThreadSanitizer cannot see GLib's. */
#pragma once

#include <glib.h>
#include <pthread.h>

typedef pthread_mutex_t held_lock;

/* With g_autoptr, it is held to the end of the block. */
static inline held_lock *lock_hold(pthread_mutex_t *lock) {
    pthread_mutex_lock(lock);
    return lock;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(held_lock, pthread_mutex_unlock)
