/* Small steps over stored JSON. */
#pragma once

#include "base/json.h"

/* A number, or NaN for anything else. */
double number_or_nan(const json_t *value);

/* New: an object's keys, in order and ending with NULL. The keys themselves are borrowed. */
const char **json_keys(const json_t *object);

/* Shares with `to` each of these keys that `from` has. */
void json_copy_keys(json_t *to, const json_t *from, const char *const *keys, size_t count);

/* Whether a list has an element equal to `value`. */
bool json_list_has(const json_t *list, const json_t *value);

/* The first element of a list whose `key` is this text, or NULL. */
json_t *json_list_find(const json_t *list, const char *key, const char *text);
