/* A task's metrics, each bound to the columns that it reads: the outputs' own, or a scorer's. */
#pragma once

#include "score/scorer.h"

typedef struct scheme scheme;
