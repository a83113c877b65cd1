/* Whether two formulas say the same thing. docs/mathematics.md has the rules. */
#pragma once

#include "maths/evaluate.h"

/* The order matters in one way: an answer may name what it works out, as in "a + b = 20". */
bool tm_equivalent(tm_calculator *calculator, const tm_formula *answer,
                   const tm_formula *reference);
