#include "reading/number_value.h"

#include "maths/spelling.h"
#include "reading/expression.h"
#include "reading/numeral.h"

static tm_text worked_out(tm_text formula, tm_arena *arena) {
    /* A numeral in another base, such as 27_8, is not the decimal that its digits spell. */
    tm_text decimal = tm_holds(formula, '_') ? (tm_text){0} : tm_formula_decimal(formula, arena);
    return decimal.size ? decimal : tm_tidy_formula(formula, arena);
}

/* Outside LaTeX only fractions and powers are worked out, since "10-12" may be a range. */
static bool asks_to_be_worked_out(tm_text expression) {
    int32_t last = tm_code_before(expression, tm_end_of(expression));
    return tm_holds(expression, '\\') || tm_holds(expression, '/') || tm_holds(expression, '^') ||
           tm_is_vulgar_fraction(last) || tm_is_raised_or_lowered(last);
}

tm_text tm_expression_value(tm_text text, tm_text expression, const tm_language *language,
                            tm_arena *arena) {
    if (*expression.data == '(' && !tm_holds(expression, ',') &&
        memchr(expression.data, ')', expression.size) == tm_end_of(expression) - 1)
        expression = tm_utf8_trim((tm_text){expression.data + 1, expression.size - 2});
    tm_text decimal = tm_amount_decimal(text, expression, language, arena);
    if (decimal.data)
        return decimal;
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
    if (!(has_words || is_sum) || tm_holds(formula, '!') ||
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
