/* Lists of metrics' names, each ending with NULL. */
#pragma once

#include "data/row.h"

/* New: the names in a list separated by commas, each checked. */
char **metric_names_parse(const char *list, GError **error);

/* Every field that these metrics can read, with the id, finish reason and error. */
field_set metric_names_fields(char *const *names);

/* How many of them are defined over an item's several samples, as pass@k is. */
size_t metric_names_over_samples(char *const *names);
