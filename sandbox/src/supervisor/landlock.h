#pragma once

#include "supervisor/site.h"

/* The first versions of Landlock that control each of these. */
enum { SB_LANDLOCK_REFER = 2, SB_LANDLOCK_TRUNCATE = 3, SB_LANDLOCK_SIGNALS = 6 };

/* The kernel's version of Landlock; negative, with errno set, when it has none. */
int sb_landlock_abi(void);

/* Lets this process read only the site and its readable paths, and write only in `work`. With
 * `own_proc` it can read /proc/self, and so can its children. */
bool sb_landlock_restrict(const struct sb_site *site, bool own_proc, struct sb_error *error);
