/* Ctrl-C, put off while work that was paid for is under way. */
#pragma once

#include <stdbool.h>

/* Between these two calls the first Ctrl-C is only noted, and the second ends the program as usual.
 * Several threads may be between them at once. */
void interrupt_defer(void);
void interrupt_allow(void);

/* Whether one has been noted. Any thread. */
bool interrupt_came(void);
