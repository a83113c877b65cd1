/*
 * The value of a formula. Its symbols get values from fixed points, which depend on nothing but
 * their names: two formulas that agree at all the points are taken to be the same.
 */
#pragma once

#include "maths/formula.h"
#include "maths/quantity.h"

typedef struct {
    unsigned index;
    bool is_discrete; /* for formulas that round or count */
} tm_point;

/* The first points give positive values to all symbols. Rounding can hide a difference from a few
 * points, so discrete formulas get more. */
enum { TM_POSITIVE_POINTS = 4, TM_POINTS = 12, TM_DISCRETE_POINTS = 37 };

/* The formula must be a scalar. */
void tm_evaluate(tm_calculator *calculator, const tm_formula *formula, tm_point point,
                 tm_quantity *value);
