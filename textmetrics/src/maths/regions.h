/* Parts of the real line, written as intervals, sets, unions or inequalities in one symbol. */
#pragma once

#include "maths/evaluate.h"

/* False also where either formula is no such part. */
bool tm_same_region(tm_calculator *calculator, const tm_formula *a, const tm_formula *b);
