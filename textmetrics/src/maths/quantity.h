/*
 * Arithmetic that is exact wherever it can be, and knows its error elsewhere. A quantity is an
 * exact rational plus, once roots or functions come in, a complex double and a bound on that
 * double's error. Each operation changes its first argument.
 */
#pragma once

#include "maths/tokens.h"

#include <complex.h>
#include <gmp.h>

typedef enum {
    TQ_RATIONAL,
    TQ_NEAR,
    TQ_IRRATIONAL, /* near, and known to equal no rational */
    TQ_INFINITE,   /* `exact` is its sign */
    TQ_UNDEFINED   /* or too large to work out */
} tm_quantity_kind;

typedef struct {
    tm_quantity_kind kind;
    mpq_t exact;
    double complex rest;
    double error;
} tm_quantity;

/* The budget for one comparison: some tens of milliseconds of work. */
enum { TM_QUANTITIES = 128, TM_BUDGET = 400000 };

/* Zeroed, it is ready. Quantities are taken and given back as on a stack, and keep their memory. */
typedef struct {
    long budget;         /* of operations; once it is spent, every result is undefined */
    bool left_the_reals; /* a real number's root, logarithm or arcsine was complex */
    size_t taken, ready;
    tm_quantity stack[TM_QUANTITIES];
} tm_calculator;

void tm_calculator_release(tm_calculator *self);

/* The depth of a formula bounds how many are taken at once. Reset `taken` to give them back. */
tm_quantity *tm_take_quantity(tm_calculator *self);

void tm_set_fraction(tm_quantity *x, long above, unsigned long below);
void tm_set_number(tm_calculator *self, tm_quantity *x, const tm_token *number);
void tm_set_irrational(tm_quantity *x, double complex value);
void tm_set_quantity(tm_quantity *x, const tm_quantity *y);

void tm_negate(tm_quantity *x);
void tm_add(tm_calculator *self, tm_quantity *x, const tm_quantity *y);
void tm_multiply(tm_calculator *self, tm_quantity *x, const tm_quantity *y);
void tm_invert(tm_quantity *x);
void tm_raise(tm_calculator *self, tm_quantity *x, const tm_quantity *exponent);
void tm_factorial(tm_calculator *self, tm_quantity *x, unsigned step);
void tm_binomial(tm_calculator *self, tm_quantity *x, const tm_quantity *chosen);
/* Any function of one argument. */
void tm_apply(tm_calculator *self, tm_quantity *x, tm_function function);

typedef enum {
    TQ_LESS = -1,
    TQ_SAME,
    TQ_MORE,
    TQ_APART /* and not both real */,
    TQ_UNKNOWN
} tm_order;

/* Rationals are compared exactly, and the rest within their errors, which must be tiny beside them.
 * A near value is the same as a rational only if that is simple, so that a rounding is not; where
 * the two are `samples` of formulas at one of many points, chance is ruled out by the others. */
tm_order tm_order_of(tm_calculator *self, const tm_quantity *x, const tm_quantity *y, bool samples);
