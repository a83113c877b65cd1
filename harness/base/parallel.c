#include "base/parallel.h"

#include <glib.h>
#include <pthread.h>
#include <stdatomic.h>
#include <textmetrics.h>

struct loop {
    size_t count;
    atomic_size_t next;
    void (*work)(void *context, size_t index);
    void *context;
};

static void *take_work(void *argument) {
    struct loop *loop = argument;
    for (size_t index; (index = atomic_fetch_add(&loop->next, 1)) < loop->count;)
        loop->work(loop->context, index);
    return NULL;
}

void parallel_for(size_t count, void (*work)(void *context, size_t index), void *context) {
    struct loop loop = {.count = count, .work = work, .context = context};
    const size_t wanted = count > 1 ? MIN(count, tm_usable_cores()) : count;
    g_autofree pthread_t *helpers = g_new(pthread_t, wanted);
    size_t started = 0;
    while (started + 1 < wanted && pthread_create(&helpers[started], NULL, take_work, &loop) == 0)
        started++;
    take_work(&loop);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
}
