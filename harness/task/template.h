/* Templates replace each {{path}} with that field of a record. They hold no logic. */
#pragma once

#include "base/json.h"

/* New. A path is looked up in `extra`, which may be NULL, and then in `record`. A list is joined
 * by newlines. A field that is not there is an error that lists those that are. */
char *template_render(const char *template, const json_t *record, const json_t *extra,
                      GError **error);

/* The field that {{path}} stands for. A column's name may differ in letter case. */
json_t *template_field(const json_t *record, const char *path, GError **error);
