/* Values and their JSON, with jansson as the oracle. */
#include "base/digest.h"
#include "base/json_text.h"
#include "support/test.h"

static const value *parse(arena *memory, const char *text, GError **error) {
    return json_text_parse(memory, (tm_text){text, strlen(text)}, (struct place){"f", 1}, error);
}

static json_t *random_text(GRand *random) {
    static const char *const pieces[] = {
        "a", "word ", "\"", "\\", "\n", "\x01", "\x7f", "é", "字", "😀", "0123456789abcdef"};
    g_autoptr(GString) text = g_string_new(NULL);
    for (int count = g_rand_int_range(random, 0, g_rand_boolean(random) ? 8 : 3000); count > 0;
         count--) {
        size_t piece = (size_t)g_rand_int_range(random, 0, G_N_ELEMENTS(pieces) + 1);
        if (piece < G_N_ELEMENTS(pieces))
            g_string_append(text, pieces[piece]);
        else
            g_string_append_c(text, '\0');
    }
    return json_stringn(text->str, text->len);
}

static json_t *random_json(GRand *random, int levels) {
    int kind = g_rand_int_range(random, 0, levels ? 8 : 6);
    if (kind < 6) {
        json_int_t bits = (json_int_t)((guint64)g_rand_int(random) << 32 | g_rand_int(random));
        switch (kind) {
        case 0:
            return json_null();
        case 1:
            return json_boolean(bits & 1);
        case 2:
            return json_integer(bits >> (bits & 63));
        case 3:
            return json_real((double)(bits >> (bits & 63)) / (bits & 64 ? 1 : 7e9));
        default:
            return random_text(random);
        }
    }
    json_t *all = kind == 6 ? json_array() : json_object();
    for (int count = g_rand_int_range(random, 0, 6); count > 0; count--) {
        g_autofree char *key = g_strdup_printf("k\"%d", count);
        if (kind == 6)
            json_array_append_new(all, random_json(random, levels - 1));
        else
            json_object_set_new(all, key, random_json(random, levels - 1));
    }
    return all;
}

START_TEST(json_is_read_and_written_as_jansson_does) {
    g_autoptr(GRand) random = g_rand_new_with_seed(11);
    g_auto(arena) memory = {0};
    for (int round = 0; round < 300; round++, arena_empty(&memory)) {
        g_autoptr(json_t) expected = random_json(random, 3);
        g_autofree char *text =
            json_dumps(expected, JSON_ENCODE_ANY | (round % 2 ? JSON_ENSURE_ASCII : 0));
        const value *read = parse(&memory, text, NULL);
        g_autoptr(json_t) converted = value_to_json(read);
        ck_assert_msg(json_equal(converted, expected), "%.500s", text);
        ck_assert(value_equal(value_copy(&memory, read), value_from_json(&memory, expected)));

        g_autoptr(GString) written = g_string_new(NULL);
        value_append_json(written, read);
        g_autoptr(json_t) again = json_loads(written->str, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
        ck_assert_msg(json_equal(again, expected), "%.500s", written->str);

        g_autoptr(GString) spelt = g_string_new(NULL);
        json_append_text(spelt, expected);
        tm_text ours = value_spell(&memory, read);
        ck_assert(ours.size == spelt->len && memcmp(ours.data, spelt->str, ours.size) == 0);
    }
}
END_TEST

/* What Python may write, and the same as strict JSON. */
static const char *const repairs[][2] = {
    {"[5, 5.0, -0.5, 1e3]", "[5,5.0,-0.5,1000.0]"},
    {"[NaN, Infinity, -Infinity, \"NaN\"]", "[null,null,null,\"NaN\"]"},
    {"[9223372036854775807, 9223372036854775808]", "[9223372036854775807,9223372036854775808]"},
    {"{\"n\": -123456789012345678901234567890, \"k\": 7}",
     "{\"n\":-123456789012345678901234567890,\"k\":7}"},
    {"[12345678901234567890123.5, NaN]", "[1.2345678901234568e22,null]"},
    {"\"\\ud83d \\ud83d\\ude00\"", "\"\xEF\xBF\xBD 😀\""},
};

START_TEST(what_python_writes_is_read) {
    g_auto(arena) memory = {0};
    g_autoptr(GString) written = g_string_new(NULL);
    value_append_json(written, parse(&memory, repairs[_i][0], NULL));
    ck_assert_str_eq(written->str, repairs[_i][1]);
}
END_TEST

static const char *const refusals[][2] = {
    {"{\"a\": 1, \"a\": 2}", "duplicate object key"},
    {"{\"a\": 1,}", "f:1: broken JSON at column 9"},
    {"[1,\n2,\n}", "f:3: broken JSON in the record that starts on line 1"},
    {"\"caf\xE9\"", "not UTF-8"},
    {"", "broken JSON"},
};

START_TEST(broken_json_is_named) {
    g_auto(arena) memory = {0};
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(parse(&memory, refusals[_i][0], &error));
    assert_contains(error->message, refusals[_i][1]);
}
END_TEST

START_TEST(a_path_reaches_into_maps_and_lists) {
    g_auto(arena) memory = {0};
    const value *record = parse(&memory, "{\"a\":{\"b\":[10,{\"c\":20},30]},\"x.y\":40}", NULL);
    ck_assert(value_number(value_at(record, "a.b[1].c")) == 20);
    ck_assert(value_number(value_at(record, "a.b.-1")) == 30);
    ck_assert(value_number(value_at(record, "x.y")) == 40);
    static const char *const absent[] = {"a.b.3", "a.b.-4", "a.b.c", "a.b.0.c", "a..b", "[", "x"};
    for (size_t i = 0; i < G_N_ELEMENTS(absent); i++)
        ck_assert_msg(!value_at(record, absent[i]), "%s", absent[i]);
}
END_TEST

START_TEST(a_digest_is_that_of_the_standard) {
    g_autofree char *digest = digest_hex("abc", 3); /* FIPS 180's first example */
    ck_assert_str_eq(digest, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, json_is_read_and_written_as_jansson_does);
    tcase_add_loop_test(tests, what_python_writes_is_read, 0, G_N_ELEMENTS(repairs));
    tcase_add_loop_test(tests, broken_json_is_named, 0, G_N_ELEMENTS(refusals));
    tcase_add_test(tests, a_path_reaches_into_maps_and_lists);
    tcase_add_test(tests, a_digest_is_that_of_the_standard);
}
