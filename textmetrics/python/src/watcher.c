/* While the library works without the GIL, the calling thread takes it back now and then, to see
 * Ctrl-C and to report progress. */
#include "binding.h"

#include <time.h>

static const double SECONDS_BETWEEN_LOOKS = 0.1;

static bool is_time_to_look(struct watcher *self) {
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    double now = (double)clock.tv_sec + 1e-9 * (double)clock.tv_nsec;
    bool is_first = self->next_look == 0;
    if (now < self->next_look)
        return false;
    self->next_look = now + SECONDS_BETWEEN_LOOKS;
    return !is_first || self->report != Py_None;
}

static bool report(PyObject *function, size_t items) {
    OWNED result = PyObject_CallFunction(function, "n", (Py_ssize_t)items);
    return result;
}

bool watcher_look(void *watcher, size_t items) {
    struct watcher *self = watcher;
    if (self->has_raised || !is_time_to_look(self))
        return !self->has_raised;
    PyEval_RestoreThread(self->thread);
    self->has_raised = PyErr_CheckSignals() < 0 || (self->report != Py_None && items != SIZE_MAX &&
                                                    !report(self->report, items));
    self->thread = PyEval_SaveThread();
    return !self->has_raised;
}
