#include "base/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

static atomic_bool came;
static struct sigaction usual;

static void note(int signal_number) {
    (void)signal_number;
    came = true;
}

void interrupt_defer(void) {
    const struct sigaction once = {.sa_handler = note, .sa_flags = SA_RESTART | SA_RESETHAND};
    sigaction(SIGINT, NULL, &usual);
    /* A shell starts background jobs with the signal ignored, and they must stay so. */
    if (usual.sa_handler != SIG_IGN && !came)
        sigaction(SIGINT, &once, NULL);
}

void interrupt_allow(void) {
    sigaction(SIGINT, &usual, NULL);
}

bool interrupt_came(void) {
    return came;
}
