/* Whether two formulas are the same, and how each is spelt. */
#include "maths/spelling.h"
#include "support/text_scores.h"

static bool matches(const char *answer, const char *reference) {
    g_autofree char *output = g_strdup_printf("So it is $\\boxed{%s}$.", answer);
    g_autoptr(json_t) score = score_texts("math_match", (tm_settings){0}, (const char *[]){output},
                                          &reference, 1, 1, NULL);
    return number_at(score, "value") == 1;
}

START_TEST(pairs_worked_by_hand) {
    g_autofree char *text = read_file(SOURCE_DIR "/tests/textmetrics/maths/formulas.txt");
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(GString) wrong = g_string_new(NULL);
    size_t pairs = 0;
    for (char **line = lines; *line; line++) {
        if (!**line || **line == '#')
            continue;
        const char *sign = strstr(*line, " == ") ? " == " : strstr(*line, " != ") ? " != " : " => ";
        g_auto(GStrv) sides = g_strsplit(*line, sign, 2);
        bool same = sign[1] == '=';
        if (matches(sides[0], sides[1]) != same ||
            (sign[2] == '=' && matches(sides[1], sides[0]) != same))
            g_string_append_printf(wrong, "%s\n", *line);
        pairs++;
    }
    ck_assert_uint_gt(pairs, 250);
    ck_assert_msg(wrong->len == 0, "\n%.3000s", wrong->str);
}
END_TEST

/* ---- Rationals ------------------------------------------------------------------------------ */

typedef struct {
    gint64 above, below;
} rational;

/* New: one of many spellings. Some take the value through roots, or scale it far from 1. */
static char *spell(GRand *dice, rational value, int power) {
    gint64 size = ABS(value.above), factor = g_rand_int_range(dice, 1, 50);
    const char *sign = value.above < 0 ? "-" : "";
    g_autoptr(GString) text = g_string_new(NULL);
#define N "%" G_GINT64_FORMAT
    switch (g_rand_int_range(dice, 0, 7)) {
    case 0:
        g_string_printf(text, "%s\\dfrac{" N "}{" N "}", sign, size * factor, value.below * factor);
        break;
    case 1:
        g_string_printf(text, N "/" N, value.above, value.below);
        break;
    case 2:
        g_string_printf(text, "%s" N "\\frac{" N "}{" N "}", sign, size / value.below,
                        size % value.below, value.below);
        break;
    case 3:
        g_string_printf(text, N "\\cdot " N "^{-1}", value.above, value.below);
        break;
    case 4:
        g_string_printf(text, "%s\\sqrt{\\frac{" N "^2}{" N "^2}}", sign, size, value.below);
        break;
    case 5:
        g_string_printf(text, "\\frac{" N ".00}{" N "} - " N, value.above + factor * value.below,
                        value.below, factor);
        break;
    default:
        g_string_printf(text, "\\sqrt[3]{\\left(\\frac{" N "}{" N "}\\right)^3}", value.above,
                        value.below);
    }
    return power ? g_strdup_printf("\\left(%s\\right)\\times 10^{%d}", text->str, power)
                 : g_strdup(text->str);
}

/* The oracle multiplies across in 128 bits. Most pairs are equal, or as near as can be. */
START_TEST(rationals_match_exactly_when_equal) {
    g_autoptr(GRand) dice = g_rand_new_with_seed(12);
    size_t equal = 0;
    for (int i = 0; i < 4000; i++) {
        gint64 scale = (gint64)1 << g_rand_int_range(dice, 2, 54);
        rational a = {(gint64)(g_rand_double_range(dice, -1, 1) * (double)scale),
                      1 + (gint64)(g_rand_double(dice) * (double)scale)};
        rational b = {a.above + g_rand_int_range(dice, -1, 2), a.below + g_rand_boolean(dice)};
        int power = g_rand_boolean(dice) ? g_rand_int_range(dice, -400, 400) : 0;
        g_autofree char *first = spell(dice, a, power), *second = spell(dice, b, power);
        bool same = (__int128)a.above * b.below == (__int128)b.above * a.below;
        ck_assert_msg(matches(first, second) == same, "%s against %s", first, second);
        equal += same;
    }
    ck_assert(equal > 400 && equal < 3600);
}
END_TEST

/* A rational that was reached through doubles may fail to match itself, but never matches another.
 */
START_TEST(rationals_in_disguise_stay_apart) {
    g_autoptr(GRand) dice = g_rand_new_with_seed(13);
    for (int i = 0; i < 2000; i++) {
        gint64 scale = (gint64)1 << g_rand_int_range(dice, 2, 62);
        gint64 above = 1 + (gint64)(g_rand_double(dice) * (double)scale),
               below = g_rand_int_range(dice, 1, 1000);
        g_autofree char *hidden =
            g_strdup_printf("\\frac{" N "\\sqrt{12}}{" N "\\cdot2\\sqrt3}", above, below);
        g_autofree char *other = g_strdup_printf(N "/" N, above + 1, below);
        g_autofree char *own = g_strdup_printf(N "/" N, above, below);
        ck_assert_msg(!matches(hidden, other), "%s against %s", hidden, other);
        ck_assert_msg(above > 100000 || matches(hidden, own), "%s against %s", hidden, own);
    }
}
END_TEST

/* A product of linear factors against its expansion, worked here in integers, and one that is off.
 */
START_TEST(polynomials_match_their_expansions) {
    g_autoptr(GRand) dice = g_rand_new_with_seed(14);
    for (int i = 0; i < 300; i++) {
        gint64 terms[9] = {1};
        int degree = g_rand_int_range(dice, 1, 9), changed = g_rand_int_range(dice, 0, degree + 1);
        g_autoptr(GString) product = g_string_new(NULL);
        for (int factor = 1; factor <= degree; factor++) {
            int root = g_rand_int_range(dice, -30, 31);
            g_string_append_printf(product, "(x%+d)", root);
            for (int power = factor; power >= 0; power--)
                terms[power] = terms[power] * root + (power ? terms[power - 1] : 0);
        }
        for (int off = 0; off < 2; off++) {
            g_autoptr(GString) sum = g_string_new(NULL);
            for (int power = degree; power >= 0; power--)
                g_string_append_printf(sum, "%+" G_GINT64_FORMAT "x^{%d}",
                                       terms[power] + (off && power == changed), power);
            ck_assert_msg(matches(product->str, sum->str) == !off, "%s against %s", product->str,
                          sum->str);
        }
    }
}
END_TEST

/* ---- Limits and spellings ------------------------------------------------------------------- */

START_TEST(what_is_too_large_is_compared_as_text) {
    static const char *const pieces[] = {"(", "{",  "\\sqrt", "\\frac1", "9^{",   "9!",
                                         "-", "1/", "|",      "\\{\\pm", "\\sin", "9^{99999}+"};
    for (size_t i = 0; i < G_N_ELEMENTS(pieces); i++) {
        for (int times = 100; times <= 10000; times *= 10) {
            g_autoptr(GString) formula = g_string_new(NULL);
            for (int k = 0; k < times; k++)
                g_string_append(formula, pieces[i]);
            g_string_append(formula, "9");
            for (int k = 0;
                 k < times && strchr(pieces[i], '{') && pieces[i][strlen(pieces[i]) - 1] == '{';
                 k++)
                g_string_append(formula, "}");
            ck_assert_msg(!matches(formula->str, "8"), "%s", pieces[i]);
            ck_assert_msg(matches(formula->str, formula->str), "%s", pieces[i]);
        }
    }
}
END_TEST

static const struct {
    const char *formula, *tidy, *decimal;
} spellings[] = {
    {"048", "48", "48"},
    {"\\$1,200.50", "1200.5", "1200.5"},
    {"\\text{48}", "48", "48"},
    {"60^\\circ", "60", "60"},
    {"\\dfrac27", "\\frac{2}{7}", "0.285714285714286"},
    {"-\\frac{200}{3}", "-\\frac{200}{3}", "-66.6666666666667"},
    {"2\\tfrac18", "2+\\frac{1}{8}", "2.125"},
    {"x = 18\\text{ m}^2", "x=18", "18"},
    {"2^{70}", "2^{70}", "1180591620717411303424"},
    {"1.5 \\times 10^{-3}", "1.5\\cdot10^{-3}", "0.0015"},
    {"3 \\sqrt 2", "3\\sqrt{2}", ""},
    {"\\left[ \\frac13, 4 \\right)", "[\\frac{1}{3},4)", ""},
    {"(a+b) \\cdot \\pi r^2", "(a+b)\\pi r^{2}", ""},
    {"\\textbf{No solution}", "No solution", ""},
    {"2 \\text{ and} a \\text{ half}", "2 and a half", ""},
    {"4:05 \\text{ p.m.}", "4:05 pm", ""},
};

START_TEST(spelling) {
    tm_arena memory = {0};
    tm_text formula = {spellings[_i].formula, strlen(spellings[_i].formula)};
    ck_assert_str_eq(tm_tidy_formula(formula, &memory).data, spellings[_i].tidy);
    ck_assert_str_eq(tm_formula_decimal(formula, &memory).data, spellings[_i].decimal);
    tm_arena_release(&memory);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, pairs_worked_by_hand);
    tcase_add_test(tests, rationals_match_exactly_when_equal);
    tcase_add_test(tests, rationals_in_disguise_stay_apart);
    tcase_add_test(tests, polynomials_match_their_expansions);
    tcase_add_test(tests, what_is_too_large_is_compared_as_text);
    tcase_add_loop_test(tests, spelling, 0, G_N_ELEMENTS(spellings));
}
