/* JSON that is too large to be parsed at one go. */
#include "base/json_text.h"
#include "base/limits.h"
#include "support/test.h"

enum { LARGE = 17 << 20 };

static const char *const texts[] = {
    "{\"a\\\",\":[1,{\"b\":[]},\"],\"],\"\":NaN,\"c\":{\"d\":123456789012345678901234567890}}",
    "[[-1.5e3,true],null,\"\\ud83d\"]\n",
    "[[]]",
    "{}",
    /* Broken */
    "{\"a\":1,\"a\":2}",
    "{\"a\" 1}",
    "{1:1}",
    "[[1,]]",
    "[[1 2]]",
    "[[1}]",
    "[[1]",
    "[1] 2",
    "[,]",
};

/* Space after a bracket makes that value large, and those around it, and changes nothing else. */
START_TEST(pieces_give_what_the_whole_gives) {
    const char *text = texts[_i];
    g_autofree char *space = g_strnfill(LARGE, ' ');
    g_auto(arena) memory = {0};
    const value *whole =
        json_text_parse(&memory, (tm_text){text, strlen(text)}, (struct place){0}, NULL);
    ck_assert_int_eq(whole != NULL, _i < 4);
    for (const char *at = text; (at = strpbrk(at, "[{")); at++) {
        g_autoptr(GString) large = g_string_insert(g_string_new(text), at + 1 - text, space);
        const value *pieced =
            json_text_parse(&memory, (tm_text){large->str, large->len}, (struct place){0}, NULL);
        ck_assert(whole ? pieced && value_equal(whole, pieced) : !pieced);
    }
}
END_TEST

START_TEST(a_long_text_and_deep_nesting_are_as_in_a_small_value) {
    g_autofree char *letters = g_strnfill(LARGE, 'a');
    g_autofree char *list = g_strconcat("[\"\\n", letters, "\"]", NULL);
    g_auto(arena) memory = {0};
    const value *text = value_member(
        json_text_parse(&memory, (tm_text){list, strlen(list)}, (struct place){0}, NULL), 0);
    ck_assert(text->text[0] == '\n' && g_str_equal(text->text + 1, letters));
    for (size_t depth = LIMIT_NESTING - 1; depth <= LIMIT_NESTING; depth++) {
        g_autofree char *opening = g_strnfill(depth, '['), *closing = g_strnfill(depth, ']');
        g_autofree char *deep = g_strconcat("[", list, ",", opening, closing, "]", NULL);
        const value *parsed =
            json_text_parse(&memory, (tm_text){deep, strlen(deep)}, (struct place){0}, NULL);
        ck_assert_int_eq(parsed != NULL, depth < LIMIT_NESTING);
    }
}
END_TEST

START_TEST(too_many_values_are_refused_before_they_take_memory) {
    assert_fails("(echo '{\"output\": ['; yes 0, | head -n 10000000; echo '0]}') | assay score -",
                 2,
                 "standard input:1: the JSON that starts here has more than the limit of 10000000");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, pieces_give_what_the_whole_gives, 0, G_N_ELEMENTS(texts));
    tcase_add_test(tests, a_long_text_and_deep_nesting_are_as_in_a_small_value);
    tcase_add_test(tests, too_many_values_are_refused_before_they_take_memory);
}
