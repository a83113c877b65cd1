/* The parts of a run's summary that the report draws, cut down to what a page can show. */
#pragma once

#include "store/summary.h"

/* New: {metrics, confusion, groups, group_count}; the last three where the run has them. */
json_t *summary_details(const summary *run);
