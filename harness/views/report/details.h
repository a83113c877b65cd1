/* What the report's charts draw of one run, cut down to what a page can show. */
#pragma once

#include "store/sample_index.h"

/* New: {metrics, confusion, groups, group_count}; the last three where the run has them. */
json_t *summary_details(const summary *run);

/* New: [{k, value, ci95}], pass@k from the samples' verdicts, up to the fewest samples that any
 * item has; NULL unless the run's first scorer runs tests. */
json_t *pass_curve(sample_index *run);
