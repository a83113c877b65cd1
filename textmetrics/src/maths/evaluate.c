#include "maths/evaluate.h"

#include <math.h>
#include <string.h>

static uint64_t scramble(tm_text name, unsigned salt) {
    uint64_t mixed = salt;
    for (size_t i = 0; i <= name.size; i++) {
        mixed =
            (mixed + (i < name.size ? (uint8_t)name.data[i] : 1)) * UINT64_C(0x9E3779B97F4A7C15);
        mixed ^= mixed >> 29;
    }
    return mixed >> 8;
}

/* Each symbol takes every value from 1 to 31, in an order of its own, and then some large ones. By
 * custom x, y, z and t are real, so they also take fractions and negative values. */
static void set_discrete_symbol(tm_quantity *value, tm_text name, unsigned index) {
    enum { CYCLE = 31 };
    uint64_t own = scramble(name, 0);
    long whole = (long)((own + index * (1 + own / CYCLE % (CYCLE - 1))) % CYCLE) + 1;
    if (index >= CYCLE)
        whole = CYCLE + (long)(scramble(name, index) % 1000);
    if (index % 2 == 0 || !strchr("xyzt", *name.data))
        tm_set_fraction(value, whole, 1);
    else
        tm_set_fraction(value, (index % 4 == 1 ? 1 : -1) * (whole * 101 - 1 - (long)index * 2),
                        101);
}

/* Sizes run from under 1 to thousands, so that roots are real and |x - 100| changes sign somewhere.
 * After two points at which all are negative, a bit of each letter gives its sign, so any two
 * letters differ in sign at some point. */
static void set_symbol(tm_quantity *value, tm_text name, unsigned index) {
    enum { BELOW = 1009 };
    static const long sizes[TM_POINTS] = {1, 4, 30, 4000, 1, 4000, 3, 9, 2, 40, 1, 6};
    long above = 50 + (long)(scramble(name, index) % (uint64_t)(sizes[index] * BELOW - 60));
    uint64_t letter = name.size == 1 ? (uint8_t)*name.data : scramble(name, 0);
    unsigned mixed_from = TM_POSITIVE_POINTS + 2;
    bool negative =
        index < mixed_from ? index >= TM_POSITIVE_POINTS : letter >> (index - mixed_from) & 1;
    tm_set_fraction(value, negative ? -above : above, BELOW);
}

/* Takes the value of a formula's next part into that of the parts before it. */
static void fold(tm_calculator *calculator, const tm_formula *formula, tm_quantity *value,
                 tm_quantity *part) {
    switch (formula->kind) {
    case TF_SUM:
        return tm_add(calculator, value, part);
    case TF_QUOTIENT:
        tm_invert(part);
        return tm_multiply(calculator, value, part);
    case TF_PRODUCT:
        return tm_multiply(calculator, value, part);
    case TF_ROOT:
        tm_invert(part);
        return tm_raise(calculator, value, part);
    case TF_POWER:
        return tm_raise(calculator, value, part);
    case TF_BINOMIAL:
        return tm_binomial(calculator, value, part);
    case TF_CALL: /* an unknown function is stood in for by one with no symmetry: (f + x)^3 + f */
        tm_add(calculator, part, value);
        tm_quantity *three = tm_take_quantity(calculator);
        tm_set_fraction(three, 3, 1);
        tm_raise(calculator, part, three);
        calculator->taken--;
        return tm_add(calculator, value, part);
    default: { /* min and max */
        tm_order order = tm_order_of(calculator, part, value, true);
        if (order > TQ_MORE)
            value->kind = TQ_UNDEFINED;
        else if (order == (formula->tag == TM_MIN ? TQ_LESS : TQ_MORE))
            tm_set_quantity(value, part);
    }
    }
}

static void evaluate_leaf(tm_calculator *calculator, const tm_formula *leaf, tm_point point,
                          tm_quantity *value) {
    calculator->budget--;
    if (leaf->kind == TF_NUMBER) {
        tm_set_number(calculator, value, leaf->number);
    } else if (leaf->kind == TF_SYMBOL) {
        (point.is_discrete ? set_discrete_symbol : set_symbol)(value, leaf->text, point.index);
    } else if (leaf->kind == TF_INFINITY) {
        tm_set_fraction(value, 1, 1);
        value->kind = TQ_INFINITE;
    } else {
        tm_set_irrational(value, leaf->kind == TF_PI ? M_PI : leaf->kind == TF_E ? M_E : I);
    }
}

void tm_evaluate(tm_calculator *calculator, const tm_formula *formula, tm_point point,
                 tm_quantity *value) {
    if (!formula->first)
        return evaluate_leaf(calculator, formula, point, value);
    tm_evaluate(calculator, formula->first, point, value);
    tm_quantity *other = tm_take_quantity(calculator);
    for (const tm_formula *part = formula->first->next; part && value->kind != TQ_UNDEFINED;
         part = part->next) {
        tm_evaluate(calculator, part, point, other);
        fold(calculator, formula, value, other);
    }
    calculator->taken--;
    if (formula->kind == TF_NEGATIVE)
        tm_negate(value);
    else if (formula->kind == TF_FACTORIAL)
        tm_factorial(calculator, value, formula->tag);
    else if (formula->kind == TF_FUNCTION && formula->tag < TM_MIN)
        tm_apply(calculator, value, formula->tag);
}
