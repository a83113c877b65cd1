#include "base/file.h"
#include "base/terminal.h"
#include "support/test.h"

#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

START_TEST(paths_reach_into_maps_and_lists) {
    g_autoptr(json_t) value = json_loads("{\"a\":{\"b\":[10,{\"c\":20},30]},\"x.y\":40}", 0, NULL);
    ck_assert(number_at(value, "a.b.0") == 10);
    ck_assert(number_at(value, "a.b[1].c") == 20);
    ck_assert(number_at(value, "a.b.-1") == 30);
    ck_assert(number_at(value, "x.y") == 40);
    static const char *const absent[] = {"a.b.3", "a.b.-4", "a.b.c", "a.b.0.c", "a..b", "[", "x"};
    for (size_t i = 0; i < G_N_ELEMENTS(absent); i++)
        ck_assert_msg(!json_at(value, absent[i]), "%s", absent[i]);
}
END_TEST

START_TEST(values_read_as_people_write_them) {
    g_autoptr(json_t) value = json_loads("[\"a\",18.0,0.1,7,true,null,{\"k\":1}]", 0, NULL);
    g_autofree char *text = json_to_text(value);
    ck_assert_str_eq(text, "a\n18\n0.1\n7\ntrue\n\n{\"k\":1}");
}
END_TEST

START_TEST(numbers_read_back_exactly) {
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 200000; i++) {
        double ratio =
            (double)g_rand_int_range(random, -200, 200) / g_rand_int_range(random, 1, 200);
        double number =
            i % 2 ? ratio : ldexp(g_rand_double(random), g_rand_int_range(random, -80, 80));
        json_append_number(g_string_truncate(text, 0), number);
        g_autoptr(json_t) parsed = json_loads(text->str, JSON_DECODE_ANY, NULL);
        if (!parsed || json_number_value(parsed) != number)
            ck_abort_msg("%.17g was written as %s", number, text->str);
    }
    json_append_number(g_string_truncate(text, 0), INFINITY);
    ck_assert_str_eq(text->str, "null");
}
END_TEST

START_TEST(a_digest_is_sha256_of_sorted_keys) {
    g_autoptr(json_t) value = json_loads("{\"b\": 2, \"a\": 1}", 0, NULL);
    g_autofree char *digest = json_digest(value);
    ck_assert_str_eq(digest, "43258cff783fe703"); /* sha256sum of {"a":1,"b":2} */
}
END_TEST

START_TEST(stored_files_must_state_a_known_format) {
    static const char *const cases[][2] = {
        {"{\"format\": 2}", "newer assay"}, {"{}", "states no format"}, {"{\"for", "damaged"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        write_file("stored.json", cases[i][0]);
        ck_assert_ptr_null(json_read_stored("stored.json", &error));
        assert_contains(error->message, cases[i][1]);
    }
}
END_TEST

START_TEST(an_uncommitted_file_leaves_the_old_one) {
    write_file("kept", "old");
    new_file *draft = new_file_open("kept", NULL);
    ck_assert(new_file_write(draft, "new", 3, NULL));
    new_file_free(draft);
    g_autoptr(outcome) listing = shell("cat kept*");
    ck_assert_str_eq(listing->out, "old");
}
END_TEST

START_TEST(replacing_follows_a_link) {
    write_file("target", "old");
    ck_assert(symlink("target", "link") == 0 && file_replace("link", "new", 3, NULL));
    g_autofree char *text = read_file("target");
    ck_assert_str_eq(text, "new");
}
END_TEST

START_TEST(a_private_file_stays_private) {
    write_file("rows", "old");
    struct stat status;
    ck_assert(chmod("rows", 0600) == 0 && file_replace("rows", "new", 3, NULL));
    ck_assert(stat("rows", &status) == 0 && (status.st_mode & 0777) == 0600);
}
END_TEST

START_TEST(a_held_lock_is_refused_without_an_error) {
    g_autoptr(GError) error = NULL;
    int held = file_lock("lock", false, &error);
    ck_assert(held >= 0 && file_lock("lock", false, &error) == -1 && !error);
    close(held);
    ck_assert(file_lock("lock", false, &error) >= 0);
}
END_TEST

START_TEST(text_cannot_drive_the_terminal) {
    g_autoptr(GString) safe = g_string_new(NULL);
    terminal_append_safe(safe, "a\033[2J\r\xC2\x9B\xFF\té\n");
    ck_assert_str_eq(safe->str, "a\\x1b[2J\\x0d\\x9b\xEF\xBF\xBD\té\n");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, paths_reach_into_maps_and_lists);
    tcase_add_test(tests, values_read_as_people_write_them);
    tcase_add_test(tests, numbers_read_back_exactly);
    tcase_add_test(tests, a_digest_is_sha256_of_sorted_keys);
    tcase_add_test(tests, stored_files_must_state_a_known_format);
    tcase_add_test(tests, an_uncommitted_file_leaves_the_old_one);
    tcase_add_test(tests, replacing_follows_a_link);
    tcase_add_test(tests, a_private_file_stays_private);
    tcase_add_test(tests, a_held_lock_is_refused_without_an_error);
    tcase_add_test(tests, text_cannot_drive_the_terminal);
}
