/* What the harness adds to jansson. Results are borrowed unless they are said to be new. */
#pragma once

#include "base/error.h"

#include <jansson.h>
#include <textmetrics.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* The version of every stored file and of `--json`. */
enum { FORMAT = 1 };

/* Follows `a.b.0.c` or `a.b[0].c`; -1 is a list's last element, and a key that holds the dots
 * itself wins. NULL when there is nothing there. */
json_t *json_at(const json_t *value, const char *path);

/* The string at a path, or NULL. */
const char *json_text_at(const json_t *value, const char *path);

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

/* Appends a value as a person would write it: a string bare, a number in its shortest spelling,
 * a list joined by newlines, null as nothing and an object as JSON. */
void json_append_text(GString *out, const json_t *value);
char *json_to_text(const json_t *value); /* new */

/* Appends the shortest spelling that reads back as `number`; null when it is not finite. */
void json_append_number(GString *out, double number);
void json_append_integer(GString *out, gint64 number);

/* Appends compact JSON; the second adds a newline. */
void json_append(GString *out, const json_t *value);
void json_append_line(GString *out, const json_t *value);

/* New: a real, or null when `number` is not finite. */
json_t *json_finite(double number);

/* New: the library's tree as JSON. */
json_t *json_from_node(const tm_node *node);

/* New: the first 16 hex digits of the SHA-256 of a value, whatever the order of its keys. */
char *json_digest(const json_t *value);

/* New: a file that assay stored. A newer `format` is refused. */
json_t *json_read_stored(const char *path, GError **error);
bool json_check_format(const json_t *value, const char *path, GError **error);

/* Replaces a file atomically with indented JSON. */
bool json_write_stored(const char *path, const json_t *value, GError **error);
