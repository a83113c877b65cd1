/* YAML, and so JSON, as jansson values. */
#pragma once

#include "base/json.h"

/* New. `name` is for messages. `lines`, an object or NULL, receives the line of each key's path. */
json_t *yaml_parse(const char *name, const char *text, size_t size, json_t *lines, GError **error);
