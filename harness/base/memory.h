/*
 * The harness does not check its allocations: a failed one ends the program. That is safe because
 * stored files are appended a line at a time or replaced atomically.
 */
#pragma once

#include <glib.h>

/* Says so and exits with status 1. */
G_NORETURN void out_of_memory(void);

/* Makes GLib and jansson do that too: GLib would otherwise dump core, and jansson would drop the
 * value that it could not make. Call it once, before any thread starts. */
void memory_install(void);
