#include "score/scorer.h"

extern const struct scorer_kind tests_scorer, judge_scorer;

const struct scorer_kind *const scorer_kinds[] = {&tests_scorer, &judge_scorer, NULL};
