/* YAML, and so JSON, as jansson values. */
#pragma once

#include "base/json.h"

/* New. `name` is for messages. `lines`, an object or NULL, receives the line of each key and each
 * member of a list, by paths such as "tasks.2.data". */
json_t *yaml_parse(const char *name, const char *text, size_t size, json_t *lines, GError **error);
