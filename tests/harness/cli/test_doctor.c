#include "support/boxes.h"

#include <errno.h>
#include <unistd.h>

/* Their trials are slow, and the tests of code tasks run them. */
static void hide_slow_tools(void) {
    g_autoptr(outcome) made =
        shell("mkdir hidden && for tool in python3 g++ node javac go rustc; do "
              "ln -s /bin/false hidden/$tool; done");
    ck_assert_int_eq(made->status, 0);
    g_autofree char *path = g_strconcat("hidden:", g_getenv("PATH"), NULL);
    g_setenv("PATH", path, true);
}

START_TEST(it_lists_layers_and_languages) {
    become_host(HOST_ROOT);
    hide_slow_tools();
    g_autoptr(json_t) found = shell_json("assay doctor --json --python absent");
    ck_assert(json_is_true(json_at(found, "usable")));
    ck_assert(json_is_true(json_at(found, "layers.namespaces.active")));
    ck_assert_double_ge(number_at(found, "layers.landlock.version"), 1);
    ck_assert(json_is_true(json_at(found, "languages.c.found")));
    assert_contains(json_text_at(found, "languages.python.reason"), "absent, which is not on PATH");
}
END_TEST

START_TEST(it_says_which_promises_are_weaker) {
    become_host(HOST_FIRST_LANDLOCK);
    hide_slow_tools();
    g_autoptr(outcome) result = shell("assay doctor");
    ck_assert_int_eq(result->status, 0);
    assert_contains(result->out, "cannot create namespaces: Operation not permitted");
    assert_contains(result->out, "The scratch limit holds for each file");
    ck_assert((strstr(result->out, "does not cap root's processes") != NULL) == (getuid() == 0));
}
END_TEST

START_TEST(a_tool_that_works_only_outside_the_sandbox_is_named) {
    become_host(HOST_WITHOUT_NETWORK_NAMESPACE);
    hide_slow_tools();
    write_file("hidden/gcc", "#!/bin/sh\nexec /usr/bin/gcc -include \"$(dirname \"$0\")/../own.h\" "
                             "\"$@\" 2>&1 | sed /^COLLECT/d");
    write_file("own.h", "");
    g_autoptr(outcome) result = shell("chmod +x hidden/gcc && assay doctor --json");
    ck_assert_int_eq(result->status, 1);
    assert_contains(result->err, "a right c program fails here");
    g_autoptr(json_t) found = json_loads(result->out, 0, NULL);
    ck_assert(json_is_false(json_at(found, "languages.c.found")));
    assert_contains(json_text_at(found, "languages.c.reason"), "a right c program ended as");
    ck_assert(json_is_true(json_at(found, "languages.bash.found")));
    ck_assert(json_is_true(json_at(found, "layers.namespaces.active")));
    assert_contains(json_string_value(json_array_get(json_at(found, "weaker"), 0)),
                    "the host's network");
}
END_TEST

/* Ubuntu 24.04 lets a namespace be made, and then refuses what is done in it. */
START_TEST(a_layer_that_fails_late_is_left_out) {
    become_host(HOST_ROOT);
    refuse_call("mount", EACCES);
    hide_slow_tools();
    g_autoptr(json_t) found = shell_json("assay doctor --json");
    ck_assert(json_is_true(json_at(found, "layers.landlock.active")));
    assert_contains(json_text_at(found, "layers.namespaces.reason"), "Permission denied");
}
END_TEST

START_TEST(nothing_runs_where_nothing_protects_files) {
    refuse_call("unshare", EPERM);
    refuse_call("landlock_create_ruleset", EOPNOTSUPP);
    hide_slow_tools();
    assert_fails("assay doctor", 1, "nothing here can protect your files");
    struct sb_options options = {sb_language_find("bash"), NULL, ASSAY_PROGRAM};
    struct sb_error error;
    ck_assert_ptr_null(sb_runner_new(&options, &error));
    assert_contains(error.message, "not enabled at boot");
    g_autoptr(test_box) unsafe = test_box_new(options.language, true);
    assert_verdict(unsafe, "true", NULL, NULL, SB_PASSED);
}
END_TEST

START_TEST(the_supervisor_is_not_for_users) {
    assert_fails("assay --supervisor", 2, "for assay's own use");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, it_lists_layers_and_languages);
    tcase_add_test(tests, it_says_which_promises_are_weaker);
    tcase_add_test(tests, a_tool_that_works_only_outside_the_sandbox_is_named);
    tcase_add_test(tests, a_layer_that_fails_late_is_left_out);
    tcase_add_test(tests, nothing_runs_where_nothing_protects_files);
    tcase_add_test(tests, the_supervisor_is_not_for_users);
}
