/* How a run's settings and troubles are spelt for people. */
#pragma once

#include "base/json.h"

/* New: an object of settings as "key=value, key=value". */
char *format_settings(const json_t *settings);

/* New: what a reader should know of a board's entry beside its score. */
char *format_notes(const json_t *entry);
