/* pass@k for more values of k than a run was scored with, from its samples' verdicts. */
#pragma once

#include "store/sample_index.h"

/* New: [{k, value, ci95}], up to the fewest samples that any item has; NULL unless the run's first
 * scorer runs tests. */
json_t *pass_curve(sample_index *run);
