/* Finding a metric by name. */
#pragma once

#include "metric.h"

enum { TM_NAME_SIZE = 64 };

/* Sets the descriptor and parameter of `metric`, and returns its family, or NULL. */
const tm_family *tm_table_find(const char *name, tm_instance *metric, tm_error *error);

/* Copies what stands before the colon of "math_match:pass@4", if any, and returns the rest. */
const char *tm_split_name(const char *name, char marker[TM_NAME_SIZE]);

/* Whether the metric after the colon of `name` is one that takes a marker. */
bool tm_check_marked(const char *name, const tm_instance *metric, tm_error *error);
