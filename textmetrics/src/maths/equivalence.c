#include "maths/equivalence.h"

#include "base/utf8.h"
#include "maths/regions.h"
#include "text/unicode.h"

/* Longer lists must be in the same order. */
enum { MAX_UNORDERED = 1024 };

/* ---- Values --------------------------------------------------------------------------------- */

/* How the points at which two formulas were tried came out. */
struct tally {
    unsigned same, different;
};

/* Where a root or a logarithm leaves the reals, laws such as sqrt(ab) = sqrt(a) sqrt(b) fail though
 * people take them as true. So such points count only when there are no others. */
static bool decide(const struct tally tallies[2]) {
    struct tally real = tallies[false],
                 all = {real.same + tallies[true].same, tallies[true].different};
    return !real.different && (real.same >= 2 || (all.same >= 2 && !all.different));
}

static bool same_tree(const tm_formula *a, const tm_formula *b) {
    if (a->kind != b->kind || a->tag != b->tag || a->count != b->count ||
        !tm_same_text(a->text, b->text))
        return false;
    if (a->number &&
        (!tm_same_text(a->number->text, b->number->text) ||
         a->number->amount != b->number->amount || a->number->period != b->number->period))
        return false;
    for (a = a->first, b = b->first; a && same_tree(a, b); b = b->next)
        a = a->next;
    return !a;
}

/* Whether `a` divided by `divisor` is `b`. */
static bool same_value(tm_calculator *calculator, const tm_formula *a, const tm_formula *b,
                       unsigned divisor) {
    if (divisor == 1 && same_tree(a, b))
        return true;
    bool has_symbol = a->has_symbol || b->has_symbol;
    tm_point point = {.is_discrete = a->is_discrete || b->is_discrete};
    unsigned points = !has_symbol ? 1 : point.is_discrete ? TM_DISCRETE_POINTS : TM_POINTS;
    tm_quantity *x = tm_take_quantity(calculator), *y = tm_take_quantity(calculator);
    struct tally tallies[2] = {0};
    tm_order order = TQ_UNKNOWN;
    for (; point.index < points && !tallies[false].different; point.index++) {
        calculator->left_the_reals = false;
        tm_evaluate(calculator, a, point, x);
        if (divisor > 1) {
            tm_set_fraction(y, 1, divisor);
            tm_multiply(calculator, x, y);
        }
        tm_evaluate(calculator, b, point, y);
        order = tm_order_of(calculator, x, y, has_symbol);
        tallies[calculator->left_the_reals].same += order == TQ_SAME;
        tallies[calculator->left_the_reals].different += order != TQ_SAME && order != TQ_UNKNOWN;
    }
    calculator->taken -= 2;
    return calculator->budget >= 0 && (has_symbol ? decide(tallies) : order == TQ_SAME);
}

/* A unit or a base may be left out, but not changed. 10% is both 10 and 0.1. */
static bool same_scalar(tm_calculator *calculator, const tm_formula *a, const tm_formula *b) {
    uint64_t shared_units = a->units & b->units;
    if ((shared_units != a->units && shared_units != b->units) ||
        (a->base && b->base && !tm_equivalent(calculator, a->base, b->base)))
        return false;
    if (a->kind == TF_SYMBOL && b->kind == TF_SYMBOL && (a->is_prose || b->is_prose))
        return tm_same_but_for_case(a->text, b->text);
    if (same_value(calculator, a, b, 1))
        return true;
    return a->is_percent != b->is_percent &&
           same_value(calculator, a->is_percent ? a : b, a->is_percent ? b : a, 100);
}

/* ---- Equations ------------------------------------------------------------------------------ */

static bool is_equation(const tm_formula *formula) {
    if (formula->kind != TF_RELATION)
        return false;
    for (const tm_formula *side = formula->first->next; side; side = side->next)
        if (side->relation != TM_EQUAL)
            return false;
    return true;
}

/* Whether it only names something: x, f(x), P(n), AB, (x, y) or a word. */
static bool is_name(const tm_formula *formula) {
    if (formula->kind != TF_PRODUCT && formula->kind != TF_CALL && formula->kind != TF_BRACKETS)
        return formula->kind == TF_SYMBOL || formula->kind == TF_WORDS;
    TM_EACH_PART(part, formula) {
        if (!is_name(part) && !(part->kind == TF_NUMBER && formula->kind == TF_CALL))
            return false;
    }
    return true;
}

/* Questions ask for such things as a + b, a/b or tan A, while "2x = 10" and "x^2 + y^2 = 25" are
 * equations still to be solved. */
static bool is_asked_for(const tm_formula *formula) {
    if (formula->kind != TF_SUM && formula->kind != TF_QUOTIENT && formula->kind != TF_FUNCTION &&
        formula->kind != TF_NEGATIVE)
        return is_name(formula);
    TM_EACH_PART(part, formula) {
        if (!is_asked_for(part))
            return false;
    }
    return true;
}

/* The name that an equation such as "x = 5" gives a value to, or NULL. */
static const tm_formula *name_in(const tm_formula *formula) {
    return is_equation(formula) && is_name(formula->first) ? formula->first : NULL;
}

/* "x_1" is an x, and "y" may stand for any function of x. */
static bool names_agree(const tm_formula *a, const tm_formula *b) {
    if (a->kind == TF_SYMBOL && b->kind == TF_SYMBOL && (a->text.size == 1 || b->text.size == 1))
        return *a->text.data == *b->text.data;
    if (a->kind == TF_WORDS || b->kind == TF_WORDS)
        return a->kind != b->kind || tm_same_but_for_case(a->text, b->text);
    const tm_formula *call = a->kind == TF_CALL ? a : b, *other = call == a ? b : a;
    return same_tree(a, b) || (call->kind == TF_CALL && tm_same_text(other->text, TM_TEXT_OF("y")));
}

static void evaluate_difference(tm_calculator *calculator, const tm_formula *relation,
                                tm_point point, tm_quantity *difference) {
    tm_quantity *right = tm_take_quantity(calculator);
    tm_evaluate(calculator, relation->first, point, difference);
    tm_evaluate(calculator, relation->last, point, right);
    tm_negate(right);
    tm_add(calculator, difference, right);
    calculator->taken--;
    if (relation->last->relation >= TM_GREATER)
        tm_negate(difference);
}

/* Two relations agree when the differences of their sides are proportional; for inequalities, by a
 * positive factor. */
static bool proportional(tm_calculator *calculator, const tm_formula *a, const tm_formula *b) {
    static const tm_relation unturned[] = {
        [TM_EQUAL] = TM_EQUAL,     [TM_MEMBER] = TM_MEMBER,   [TM_UNEQUAL] = TM_UNEQUAL,
        [TM_LESS] = TM_LESS,       [TM_AT_MOST] = TM_AT_MOST, [TM_GREATER] = TM_LESS,
        [TM_AT_LEAST] = TM_AT_MOST};
    tm_relation relation = unturned[a->last->relation];
    if (a->count != 2 || b->count != 2 || relation != unturned[b->last->relation] ||
        !a->has_symbol || !b->has_symbol || !tm_is_scalar(a->first) || !tm_is_scalar(a->last) ||
        !tm_is_scalar(b->first) || !tm_is_scalar(b->last))
        return false;
    tm_quantity *ratio = tm_take_quantity(calculator), *other = tm_take_quantity(calculator);
    tm_quantity *factor = tm_take_quantity(calculator);
    factor->kind = TQ_UNDEFINED;
    struct tally tally = {0};
    tm_point point = {.is_discrete = a->is_discrete || b->is_discrete};
    for (; point.index < (point.is_discrete ? TM_DISCRETE_POINTS : TM_POINTS) && !tally.different;
         point.index++) {
        evaluate_difference(calculator, a, point, ratio);
        evaluate_difference(calculator, b, point, other);
        tm_invert(other);
        tm_multiply(calculator, ratio, other);
        tm_order order = tm_order_of(calculator, ratio, factor, true);
        tally.same += order == TQ_SAME;
        tally.different += order != TQ_SAME && order != TQ_UNKNOWN;
        if (factor->kind == TQ_UNDEFINED)
            tm_set_quantity(factor, ratio);
    }
    tm_set_fraction(other, 0, 1);
    tm_order sign = tm_order_of(calculator, factor, other, true);
    calculator->taken -= 3;
    return calculator->budget >= 0 && tally.same >= 2 && !tally.different && sign != TQ_UNKNOWN &&
           (relation >= TM_LESS ? sign == TQ_MORE : sign != TQ_SAME);
}

/* ---- Members -------------------------------------------------------------------------------- */

static bool same_in_order(tm_calculator *calculator, const tm_formula *a, const tm_formula *b) {
    if (a->count != b->count)
        return false;
    for (a = a->first, b = b->first; a && tm_equivalent(calculator, a, b); b = b->next)
        a = a->next;
    return !a;
}

static bool is_collection(const tm_formula *formula) {
    return formula->kind == TF_LIST || formula->kind == TF_SET;
}

/* "x = 1, y = 2" names different things, so beside bare values its order counts. */
static bool names_several(const tm_formula *list) {
    const tm_formula *first = list->first ? name_in(list->first) : NULL;
    for (const tm_formula *member = first ? list->first->next : NULL; member;
         member = member->next) {
        const tm_formula *name = name_in(member);
        bool is_numbered = name && name->kind == TF_SYMBOL && first->kind == TF_SYMBOL &&
                           *name->text.data == *first->text.data && *name->text.data != '\\';
        if (name && !is_numbered && !same_tree(name, first))
            return true;
    }
    return false;
}

/* A member is repeated in a list as often as it counts, while a set holds it once. */
static bool same_members(tm_calculator *calculator, const tm_formula *a, const tm_formula *b) {
    bool repeats_count = a->kind != TF_SET && b->kind != TF_SET;
    if (names_several(a) != names_several(b) || b->count > MAX_UNORDERED)
        return same_in_order(calculator, a, b);
    if (repeats_count && a->count != b->count)
        return false;
    bool matched[MAX_UNORDERED];
    memset(matched, false, b->count);
    TM_EACH_PART(member, a) {
        bool found = false;
        size_t i = 0;
        for (const tm_formula *other = b->first; other && !(found && repeats_count);
             other = other->next, i++)
            if (!(repeats_count && matched[i]) && tm_equivalent(calculator, member, other))
                found = matched[i] = true;
        if (!found)
            return false;
    }
    return !memchr(matched, false, b->count);
}

/* A tuple may be written as a vector, or without its brackets. [1, 2] can only be an interval. */
static bool is_tuple(const tm_formula *formula) {
    if (formula->kind == TF_MATRIX)
        return formula->columns == 1 || formula->columns == formula->count;
    if (formula->kind == TF_BRACKETS)
        return formula->count > 2 || (formula->tag == TM_ROUND && formula->closer == TM_ROUND);
    return formula->kind == TF_LIST && formula->tag != '|';
}

static bool same_structure(tm_calculator *calculator, const tm_formula *a, const tm_formula *b) {
    if (is_collection(a) && is_collection(b))
        return same_members(calculator, a, b);
    if (a->kind == TF_SET && a->count == 1)
        return tm_equivalent(calculator, a->first, b);
    if (b->kind == TF_SET && b->count == 1)
        return tm_equivalent(calculator, a, b->first);
    if (a->kind == TF_LIST && a->tag == '|' && tm_is_scalar(b)) { /* "1/2 or 0.5" */
        for (a = a->first; a && tm_equivalent(calculator, a, b);)
            a = a->next;
        return !a;
    }
    if (a->kind != b->kind) {
        const tm_formula *ratio = a->kind == TF_RATIO ? a : b, *other = ratio == a ? b : a;
        if (ratio->kind != TF_RATIO)
            return is_tuple(a) && is_tuple(b) && same_in_order(calculator, a, b);
        tm_formula quotient = *ratio;
        quotient.kind = TF_QUOTIENT;
        return ratio->count == 2 && tm_is_scalar(ratio->first) && tm_is_scalar(ratio->last) &&
               tm_is_scalar(other) && same_value(calculator, &quotient, other, 1);
    }
    if (a->kind == TF_WORDS)
        return tm_same_but_for_case(a->text, b->text);
    if (a->kind == TF_RELATION)
        return proportional(calculator, a, b);
    bool same_frame =
        (a->tag == b->tag && a->closer == b->closer) || (a->kind == TF_BRACKETS && a->count > 2);
    return same_frame && a->columns == b->columns && same_in_order(calculator, a, b);
}

bool tm_equivalent(tm_calculator *calculator, const tm_formula *answer,
                   const tm_formula *reference) {
    if (--calculator->budget < 0)
        return false;
    if (tm_is_scalar(answer) && tm_is_scalar(reference))
        return same_scalar(calculator, answer, reference);

    const tm_formula *name = name_in(answer), *reference_name = name_in(reference);
    if (name && reference_name && names_agree(name, reference_name))
        return tm_equivalent(calculator, answer->last, reference->last);
    if (reference_name && !is_equation(answer))
        return tm_equivalent(calculator, answer, reference->last);
    if (is_equation(answer) &&
        (!is_equation(reference) || (reference_name && !answer->has_symbol))) {
        const tm_formula *value = answer->last;
        bool is_zero = value->number && tm_same_text(value->number->text, TM_TEXT_OF("0"));
        bool gives_value =
            name || !answer->has_symbol ||
            ((answer->count > 2 || is_asked_for(answer->first)) && !value->has_symbol && !is_zero);
        return gives_value && tm_equivalent(calculator, value, reference);
    }
    return same_structure(calculator, answer, reference) ||
           tm_same_region(calculator, answer, reference);
}
