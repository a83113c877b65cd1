/* For other formats that cut JSON from the input's window. */
#pragma once

#include "data/input.h"

bool json_skip_space(struct input *input, GError **error);

/* Sets *size to that of the value at the window's start; one that never ends runs to the end. */
bool json_find_extent(struct input *input, size_t limit, size_t *size, GError **error);
