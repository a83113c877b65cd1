#include "base/interrupt.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

static atomic_bool came;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the two below */
static struct sigaction usual;
static size_t deferring;

static void note(int signal_number) {
    (void)signal_number;
    came = true;
}

void interrupt_defer(void) {
    const struct sigaction once = {.sa_handler = note, .sa_flags = SA_RESTART | SA_RESETHAND};
    pthread_mutex_lock(&lock);
    if (deferring++ == 0) {
        sigaction(SIGINT, NULL, &usual);
        /* A shell starts background jobs with the signal ignored, and they must stay so. */
        if (usual.sa_handler != SIG_IGN && !came)
            sigaction(SIGINT, &once, NULL);
    }
    pthread_mutex_unlock(&lock);
}

void interrupt_allow(void) {
    pthread_mutex_lock(&lock);
    if (--deferring == 0)
        sigaction(SIGINT, &usual, NULL);
    pthread_mutex_unlock(&lock);
}

bool interrupt_came(void) {
    return came;
}
