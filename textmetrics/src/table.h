/* Finding a metric by name. */
#pragma once

#include "metric.h"

/* Sets the descriptor and parameter of `metric`, and returns its family, or NULL. */
const tm_family *tm_table_find(const char *name, tm_instance *metric, tm_error *error);
