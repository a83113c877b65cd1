#include "base/caller.h"

#include "base/file.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>

#define VARIABLE "ASSAY_CALLER_FD"

/* The caller reads only once we have ended, so the message must fit in the pipe. */
enum { MESSAGE_BYTES = 4096 };

static int lifeline = -1;

/* Ending at any moment is safe: stored files are appended to or replaced whole, and each sandbox's
 * supervisor cleans up once its socket closes. */
static void *await_hangup(void *unused G_GNUC_UNUSED) {
    while (poll(&(struct pollfd){lifeline, POLLHUP}, 1, -1) < 1)
        continue;
    _exit(STATUS_FAILURE);
}

void caller_attach(void) {
    const char *given = g_getenv(VARIABLE);
    guint64 number = 0;
    if (!given ||
        !g_ascii_string_to_unsigned(given, 10, STDERR_FILENO + 1, G_MAXINT, &number, NULL) ||
        fcntl((int)number, F_SETFD, FD_CLOEXEC) != 0)
        return;
    g_unsetenv(VARIABLE);
    lifeline = (int)number;
    pthread_t watcher;
    if (pthread_create(&watcher, NULL, await_hangup, NULL) == 0)
        pthread_detach(watcher);
}

bool caller_is_attached(void) {
    return lifeline >= 0;
}

bool caller_tell(const char *message) {
    return caller_is_attached() &&
           file_write_all(lifeline, message, MIN(strlen(message), MESSAGE_BYTES));
}
