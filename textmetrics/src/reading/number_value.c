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

tm_text tm_joined(tm_text first, const char *joint, tm_text second, tm_arena *arena) {
    size_t size = first.size + strlen(joint) + second.size;
    char *joined = tm_arena_alloc(arena, size, 1);
    if (!joined)
        return TM_TEXT_OF("");
    memcpy(mempcpy(mempcpy(joined, first.data, first.size), joint, strlen(joint)), second.data,
           second.size);
    return (tm_text){joined, size};
}

/* Without a closing plural such as "hours". Those of "two thirds" and their like are no units. */
static tm_text without_unit(tm_text words) {
    static const char *const parts[] = {"halves", "thirds",   "quarters",   "fourths",
                                        "fifths", "sixths",   "sevenths",   "eighths",
                                        "ninths", "tenths",   "hundredths", "thousandths",
                                        "dozens", "millions", "is"};
    const char *space = memrchr(words.data, ' ', words.size);
    if (!space || tm_end_of(words)[-1] != 's')
        return words;
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (tm_after_spelling(words, space + 1, parts[i]))
            return words;
    return tm_between(words.data, space);
}

static tm_text unsigned_words_value(tm_text words, tm_arena *arena) {
    static const char half[] = " and a half", parts_of[] = "分之";
    const char *at = memmem(words.data, words.size, parts_of, strlen(parts_of));
    if (at) { /* the denominator comes first; a percentage is its number, as "20%" is */
        tm_text below = tm_words_decimal(tm_between(words.data, at), arena);
        tm_text above =
            tm_words_decimal(tm_between(at + strlen(parts_of), tm_end_of(words)), arena);
        if (!below.data || !above.data)
            return (tm_text){0};
        return tm_after_literal(words, words.data, "百分")
                   ? above
                   : worked_out(tm_joined(above, "/", below, arena), arena);
    }
    at = memmem(words.data, words.size, half, strlen(half));
    bool has_half = at && at + strlen(half) == tm_end_of(words);
    tm_text whole = tm_words_decimal(has_half ? tm_between(words.data, at) : words, arena);
    return whole.data && has_half ? tm_joined(whole, ".", TM_TEXT_OF("5"), arena) : whole;
}

tm_text tm_words_value(tm_text words, tm_arena *arena) {
    if (words.size == 0)
        return (tm_text){0};
    const char *sign = tm_after_word(words, words.data, TM_MINUS, TM_ANY_LANGUAGE);
    words = sign ? tm_between(tm_after_decoration(words, sign), tm_end_of(words)) : words;
    tm_text value = unsigned_words_value(without_unit(words), arena);
    return value.data && sign ? tm_joined(TM_TEXT_OF(""), "-", value, arena) : value;
}
