/* Files whose names say that they may hold keys. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Of one name in a path. Hidden names count. */
bool name_suggests_keys(const char *name);

/* Refuses a file that is to be read for a suite's own address, if that holds of the file that it
 * leads to, or of a folder on the way there from the current one. */
bool check_holds_no_keys(const char *path, GError **error);
