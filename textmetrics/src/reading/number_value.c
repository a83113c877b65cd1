#include "reading/number_value.h"

#include "maths/spelling.h"
#include "reading/expression.h"
#include "reading/numeral.h"

/* "2x + y = 5" is not 5, as "x = 5" is. */
static bool is_equation(tm_text formula) {
    const char *equals = formula.size ? memchr(formula.data, '=', formula.size) : NULL;
    bool has_operator = false;
    for (const char *at = formula.data; equals && at < equals; at++)
        has_operator |= tm_is_one_of(*at, "+-^|") ||
                        (tm_digit_value(*at) >= 0 && tm_script_of(at[1] & 0x7F) == TM_LATIN);
    return has_operator;
}

static tm_text worked_out(tm_text formula, tm_arena *arena) {
    /* 27_8 and 27 mod 8 are not the decimal that their digits spell. */
    bool is_other = is_equation(formula) || tm_holds(formula, '_') ||
                    (formula.size && memmem(formula.data, formula.size, "mod", 3));
    tm_text decimal = is_other ? (tm_text){0} : tm_formula_decimal(formula, arena);
    return decimal.size ? decimal : tm_tidy_formula(formula, arena);
}

/* Outside LaTeX only fractions and powers are worked out, since "10-12" may be a range
 * and "1/2/2020" a date. */
static bool asks_to_be_worked_out(tm_text expression) {
    const char *slash = memchr(expression.data, '/', expression.size);
    int32_t last = tm_code_before(expression, tm_end_of(expression));
    return tm_holds(expression, '\\') ||
           (slash && !tm_holds(tm_between(slash + 1, tm_end_of(expression)), '/')) ||
           tm_holds(expression, '^') || tm_is_vulgar_fraction(last) ||
           tm_is_raised_or_lowered(last);
}

tm_text tm_expression_value(tm_text text, tm_text expression, const tm_language *language,
                            tm_arena *arena) {
    if (*expression.data == '(' && !tm_holds(expression, ',') &&
        memchr(expression.data, ')', expression.size) == tm_end_of(expression) - 1)
        expression = tm_utf8_trim((tm_text){expression.data + 1, expression.size - 2});
    tm_text decimal = tm_amount_decimal(text, expression, language, arena);
    if (decimal.data)
        return decimal;
    const char *times = memmem(expression.data, expression.size, " x 10^", 6);
    char *copy = times ? tm_arena_copy(arena, expression.data, expression.size) : NULL;
    if (copy) { /* that x is no variable */
        copy[times + 1 - expression.data] = '*';
        expression.data = copy;
    }
    if (asks_to_be_worked_out(expression))
        return worked_out(expression, arena);
    tm_text tidy = tm_tidy_formula(expression, arena);
    /* Tidying drops what it takes for a unit, which must not leave a part to pass for a number. */
    return tm_is_plain_integer(tidy) ? expression : tidy;
}

/* The one expression among a formula's words, or the result of a sum that it writes out. Its data
 * is NULL where there is no such one. */
static tm_text sole_expression(tm_text formula, tm_arena *arena) {
    const char *equals = memrchr(formula.data, '=', formula.size);
    bool has_words = !tm_holds(formula, '\\') || memmem(formula.data, formula.size, "\\text", 5);
    bool is_sum = equals && tm_formula_decimal(tm_between(formula.data, equals), arena).size;
    tm_expression sole, other;
    if (!(has_words || is_sum) || tm_holds(formula, '!') || tm_holds(formula, '|') ||
        !tm_next_expression(formula, is_sum ? equals : formula.data, &sole) ||
        tm_next_expression(formula, tm_end_of(sole.span), &other))
        return (tm_text){0};
    return sole.span;
}

tm_text tm_formula_value(tm_text formula, tm_arena *arena) {
    if (tm_is_plain_integer(formula))
        return formula;
    tm_text decimal = tm_amount_decimal(formula, formula, tm_languages, arena);
    tm_text sole = decimal.data ? (tm_text){0} : sole_expression(formula, arena);
    if (sole.data)
        decimal = tm_amount_decimal(formula, sole, tm_languages, arena);
    return decimal.data ? decimal : worked_out(formula, arena);
}
