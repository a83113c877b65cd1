/* The hidden command under which the program spawns itself as a sandbox's supervisor. */
#pragma once

/* Returns the exit status. */
int supervisor_main(void);
