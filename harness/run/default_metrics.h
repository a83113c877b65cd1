/* What `assay score` measures when the user names no metric. */
#pragma once

#include "data/join/join.h"

/* The metrics that suit the files' fields and first row, separated by commas. */
const char *default_metrics(const join *files);
