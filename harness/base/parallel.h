/* Independent pieces of work, shared among the cores. */
#pragma once

#include <stddef.h>

/* Calls work(context, i) for each i below `count`, in any order and on any thread, and waits. */
void parallel_for(size_t count, void (*work)(void *context, size_t index), void *context);
