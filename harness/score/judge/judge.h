/* A model as judge: it is shown each answer with a rubric, and its verdict is the mark. */
#pragma once

#include "score/scorer.h"

extern const struct scorer_kind judge_scorer;
