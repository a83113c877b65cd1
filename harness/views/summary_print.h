/* Printing a run's summary. */
#pragma once

#include "base/json.h"

/* One line of JSON, or tables for a person: metrics, groups, details and counts. */
void summary_print(const json_t *summary, bool json);
