#include "cli/system_names.h"
#include "support/test.h"

static const struct {
    const char *arguments, *expected;
} namings[] = {
    {"out/a.jsonl.gz gpt-3.5.txt de-en.Online-A test.hyp -", "a gpt-3.5 de-en.Online-A test stdin"},
    {"x/a/out.txt x/b/out.txt c.txt", "a b c"},
    {"a/test/out.txt b/test/out.txt", "a b"},
    {"base=a/out.txt b/out.txt lr=0.1.csv", "base out lr=0.1"},
    {"a.txt a.csv", "a.txt and a.csv would both be named 'a'; name them with NAME=FILE"},
};

START_TEST(systems_are_named_after_their_files) {
    write_file("lr=0.1.csv", "");
    g_auto(GStrv) words = g_strsplit(namings[_i].arguments, " ", -1);
    g_autoptr(GPtrArray) arguments = g_ptr_array_new(), paths = g_ptr_array_new();
    for (char **word = words; *word; word++)
        g_ptr_array_add(arguments, *word);
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) names = system_names(arguments, paths, &error);
    if (names)
        g_ptr_array_add(names, NULL);
    g_autofree char *all =
        names ? g_strjoinv(" ", (char **)names->pdata) : g_strdup(error->message);
    ck_assert_str_eq(all, namings[_i].expected);
    ck_assert(!g_str_has_prefix(paths->pdata[0], "base="));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, systems_are_named_after_their_files, 0, G_N_ELEMENTS(namings));
}
