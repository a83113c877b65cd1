/* Printing a summary. */
#pragma once

#include "store/summary.h"

/* One line of JSON, or tables for a person: metrics, groups, details, counts and usage. */
void summary_print(const summary *self, bool json);

/* New: for a run with `against`, its verdict, and on a second line the difference if it has one. */
char *describe_decision(const summary *self);

/* The last lines of those: which model judged, and what that took. `usage` may be NULL. */
void judge_usage_print(const json_t *usage);
