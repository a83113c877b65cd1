/* The library takes several spellings, such as "Law" and "law", for one group. */
#pragma once

#include "base/json.h"

/* The key of a summary's `groups` that is the same group as this spelling, or NULL. */
const char *group_spelt(const json_t *groups, const char *spelling);
