/* The quick checks of UTF-8 and of NFC, against GLib's and utf8proc's full ones. */
#include "support/test.h"

#include "text/unicode.h"

#include <utf8proc.h>

/* Check records every assertion that passes, which would take most of the time here. */
#define REQUIRE(condition, text)                                                                   \
    if (!(condition))                                                                              \
    ck_abort_msg("wrong for '%s'", g_strescape(text, NULL))

static void check_nfc(tm_arena *arena, const char *string) {
    char *expected = (char *)utf8proc_NFC((const uint8_t *)string);
    tm_text text = {string, strlen(string)};
    tm_arena_empty(arena);
    REQUIRE(tm_normalize(arena, &text) && tm_same_text(text, (tm_text){expected, strlen(expected)}),
            string);
    free(expected);
}

/* Each character alone, taken apart, and after marks that it should sort before. */
START_TEST(every_character_is_normalised) {
    tm_arena arena = {0};
    for (int32_t code = 1; code < 0x30000; code++) {
        char text[8] = "\u0345", *character = text + 2;
        if (utf8proc_category(code) == UTF8PROC_CATEGORY_CN || !utf8proc_codepoint_valid(code))
            continue;
        utf8proc_encode_char(code, (uint8_t *)character);
        char *parts = (char *)utf8proc_NFD((const uint8_t *)character);
        check_nfc(&arena, character);
        if (strcmp(parts, character) != 0)
            check_nfc(&arena, parts);
        if (utf8proc_get_property(code)->combining_class) {
            char after_accent[16];
            snprintf(after_accent, sizeof after_accent, "a\u05AE%s", character);
            check_nfc(&arena, after_accent);
            check_nfc(&arena, text);
        }
        free(parts);
    }
    tm_arena_release(&arena);
}
END_TEST

static char *random_text(GRand *source, const char *const *pieces, int count) {
    GString *text = g_string_new(NULL);
    for (int left = g_rand_int_range(source, 0, 30); left > 0; left--)
        g_string_append(text,
                        pieces[g_rand_int_range(source, 0, g_rand_boolean(source) ? 4 : count)]);
    return g_string_free(text, false);
}

START_TEST(mixed_texts_are_normalised) {
    static const char *const pieces[] = {
        "a",      "plain ", "я",      "猫",     "é",      "\u0301", "\u0323", "か", "\u3099",
        "\u1112", "\u1161", "\u11AB", "\u0958", "\u094D", "\u05AE", "\u212B", "。", "\U0001D160"};
    g_autoptr(GRand) source = g_rand_new_with_seed(1);
    tm_arena arena = {0};
    for (int round = 0; round < 20000; round++) {
        g_autofree char *text = random_text(source, pieces, G_N_ELEMENTS(pieces));
        check_nfc(&arena, text);
    }
    tm_arena_release(&arena);
}
END_TEST

START_TEST(a_flood_of_marks_keeps_its_size) {
    g_autoptr(GString) flood = g_string_new("q");
    for (int i = 0; i < 100000; i++)
        g_string_append(flood, "\u0301\u0323");
    tm_arena arena = {0};
    tm_text text = {flood->str, flood->len};
    ck_assert(tm_normalize(&arena, &text));
    ck_assert_uint_eq(text.size, flood->len);
    tm_arena_release(&arena);
}
END_TEST

/* Valid text with up to four bytes replaced by those at the edges of what is allowed. */
START_TEST(validity_ends_where_glib_says) {
    static const char *const pieces[] = {"a", "я", "猫", "😀", "\u0800", "\uD7FF", "\U0010FFFD"};
    static const char edges[] =
        "a\x7F\x80\x8F\x90\x9F\xA0\xBF\xC0\xC1\xC2\xDF\xE0\xED\xEF\xF0\xF4\xF5";
    g_autoptr(GRand) source = g_rand_new_with_seed(1);
    for (int round = 0; round < 100000; round++) {
        g_autofree char *text = random_text(source, pieces, G_N_ELEMENTS(pieces));
        size_t size = strlen(text), at = g_rand_int_range(source, 0, (int)size + 1);
        for (int left = round % 5; left > 0 && at < size; left--)
            text[at++] = edges[g_rand_int_range(source, 0, sizeof edges - 1)];
        size -= round % 7 == 0 && size > 0;
        g_autofree char *exact = g_memdup2(text, size);
        const char *end;
        g_utf8_validate_len(text, size, &end);
        REQUIRE(tm_utf8_valid_size((tm_text){exact, size}) == (size_t)(end - text), text);
        REQUIRE(tm_utf8_characters((tm_text){text, end - text}) ==
                    (size_t)g_utf8_strlen(text, end - text),
                text);
    }
}
END_TEST

START_TEST(no_character_outgrows_its_buffer) {
    for (int32_t code = 0x80; code < 0x30000; code++) {
        uint8_t plain[5] = {0}, folded[16];
        ptrdiff_t size = utf8proc_encode_char(code, plain);
        REQUIRE(tm_put_folded(folded, folded, code) - folded <= TM_MAX_GROWTH * size,
                (char *)plain);
    }
}
END_TEST

/* Whatever may go in units is left alone by the steps that those texts pass by. */
START_TEST(plain_characters_need_no_normalising_and_start_no_tag) {
    enum { CODES = 0x20000 };
    static bool joins_the_last[CODES];
    for (int32_t code = 0; code < CODES; code++) {
        int32_t parts[8];
        ssize_t count =
            utf8proc_decompose_char(code, parts, G_N_ELEMENTS(parts), UTF8PROC_DECOMPOSE, NULL);
        for (ssize_t i = 1; i < count; i++)
            joins_the_last[parts[i]] = true;
    }
    size_t plain = 0;
    for (int32_t code = 0; code < CODES; code++) {
        uint32_t codes[3 + TM_UNITS_PADDING] = {0x4E00, (uint32_t)code, 0x4E00};
        uint16_t units[3 + TM_UNITS_PADDING];
        if (!tm_plain_units(codes, 3, units))
            continue;
        plain++;
        char character[5] = {0};
        utf8proc_encode_char(code, (uint8_t *)character);
        char *composed = (char *)utf8proc_NFC((const uint8_t *)character);
        REQUIRE(units[1] == code && strcmp(composed, character) == 0 && !joins_the_last[code] &&
                    utf8proc_get_property(code)->combining_class == 0 &&
                    !strstr("<[◁", character) &&
                    (!tm_is_space(code) || code == ' ' || code == '\n'),
                character);
        free(composed);
    }
    ck_assert_uint_gt(plain, 0x9FFF - 0x4E00);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, plain_characters_need_no_normalising_and_start_no_tag);
    tcase_add_test(tests, every_character_is_normalised);
    tcase_add_test(tests, mixed_texts_are_normalised);
    tcase_add_test(tests, a_flood_of_marks_keeps_its_size);
    tcase_add_test(tests, validity_ends_where_glib_says);
    tcase_add_test(tests, no_character_outgrows_its_buffer);
}
