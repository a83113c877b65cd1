/* Numbers as text, against the C library. */
#include "base/decimal.h"
#include "support/test.h"

#include <math.h>

enum { CASES = 30000 };

static double random_number(GRand *random) {
    double number =
        g_rand_boolean(random) ? g_rand_double(random) : g_rand_int_range(random, 1, 64);
    int reach = g_rand_int_range(random, 0, 10) ? 25 : 1000;
    return ldexp(g_rand_boolean(random) ? number : -number,
                 g_rand_int_range(random, -reach, 2 * reach) / 2);
}

START_TEST(spellings) {
    const struct {
        double number;
        const char *text;
    } cases[] = {{18, "18"},
                 {-0.0, "0"},
                 {0.1, "0.1"},
                 {-1200.5, "-1200.5"},
                 {1e-6, "0.000001"},
                 {1.5e-7, "1.5e-7"},
                 {1e21, "1e21"},
                 {0.1 + 0.2, "0.30000000000000004"},
                 {0x1p53, "9007199254740992"},
                 {-1.7976931348623157e308, "-1.7976931348623157e308"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        char text[TM_NUMBER_SIZE];
        ck_assert_uint_eq(tm_format_number(cases[i].number, text), strlen(cases[i].text));
        ck_assert_str_eq(text, cases[i].text);
    }
}
END_TEST

START_TEST(written_numbers_read_back_and_are_short) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < CASES; i++) {
        char text[TM_NUMBER_SIZE], shorter[64];
        double number = random_number(random);
        tm_decimal decimal;
        bool parsed = tm_decimal_parse((tm_text){text, tm_format_number(number, text)}, &decimal);
        snprintf(shorter, sizeof shorter, "%.*e", MAX(decimal.count - 2, 0), number);
        if (!parsed || strtod(text, NULL) != number ||
            (decimal.count > 1 && strtod(shorter, NULL) == number))
            ck_abort_msg("%.17g was written as %s", number, text);
    }
}
END_TEST

START_TEST(texts_read_as_the_nearest_double) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int i = 0; i < CASES; i++) {
        char text[TM_MAX_DIGITS];
        int size = snprintf(text, sizeof text, i % 4 ? "%.*f" : "%.*E",
                            g_rand_int_range(random, 0, 30), random_number(random));
        double number;
        if (!tm_decimal_read((tm_text){text, (size_t)size}, &number) ||
            number != strtod(text, NULL))
            ck_abort_msg("%s was misread", text);
    }
    double tie;
    ck_assert(tm_decimal_read((tm_text){"9007199254740993", 16}, &tie));
    ck_assert_double_eq(tie, 0x1p53);
}
END_TEST

START_TEST(other_texts_are_not_numbers) {
    const char *texts[] = {"",     "-",   ".",   "e5",  "1e",    "1e+",          "1.2.3",
                           "0x10", "nan", "inf", "1 2", "1e999", "1e99999999999"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        ck_assert_msg(!tm_decimal_read((tm_text){texts[i], strlen(texts[i])}, &(double){0}), "%s",
                      texts[i]);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, spellings);
    tcase_add_test(tests, written_numbers_read_back_and_are_short);
    tcase_add_test(tests, texts_read_as_the_nearest_double);
    tcase_add_test(tests, other_texts_are_not_numbers);
}
