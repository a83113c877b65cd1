#include "support/test.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { EXIT_SKIPPED = 77, SECONDS_PER_TEST = 300 };

static int *skipped; /* shared with the tests' processes, which run in turn */

void skip_test(const char *reason) {
    printf("skipped %s: %s\n", tcase_name(), reason);
    fflush(stdout);
    ++*skipped;
    _exit(EXIT_SUCCESS);
}

void skip_unless_in_ci(const char *reason) {
    ck_assert_msg(g_strcmp0(g_getenv("CI"), "true") != 0, "CI may not skip this: %s", reason);
    skip_test(reason);
}

void need_sandbox(void) {
#ifdef EMULATED
    skip_test("the sandbox cannot start under an emulator");
#endif
}

void need_reference_data(void) {
    const char *folder = g_getenv("ASSAY_REFERENCE_DATA");
    if (!folder || !g_file_test(folder, G_FILE_TEST_IS_DIR))
        skip_test("needs ASSAY_REFERENCE_DATA");
}

void need_command(const char *command) {
    g_autoptr(outcome) tried = shell("%s", command);
    if (tried->status != 0)
        skip_test(g_strconcat("needs ", command, NULL));
}

void skip_if_sanitized(const char *why) {
    if (IS_SANITIZED)
        skip_test(g_strconcat("under a sanitizer, ", why, NULL));
}

static void enter_new_folder(void) {
    char name[] = "XXXXXX";
    ck_assert(mkdtemp(name) && chmod(name, 0755) == 0 && chdir(name) == 0);
    g_autofree char *cache = g_canonicalize_filename(".cache", NULL);
    g_setenv("XDG_CACHE_HOME", cache, true);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    (void)remove(path);
    return 0;
}

static void put_program_on_path(void) {
    g_autofree char *folder = g_path_get_dirname(ASSAY_PROGRAM);
    g_autofree char *path = g_strconcat(folder, ":", g_getenv("PATH"), NULL);
    g_setenv("PATH", path, true);
}

/* No test may reach the real hub, or see the user's token or cache. */
static void hide_hub(void) {
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (g_str_has_prefix(*name, "HF_") || g_str_has_prefix(*name, "HUGGING"))
            g_unsetenv(*name);
    g_setenv("HF_HUB_OFFLINE", "1", true);
}

int main(int argc, char **argv) {
    (void)argc;
    TCase *tests = tcase_create("tests");
    tcase_set_timeout(tests, SECONDS_PER_TEST);
    tcase_add_checked_fixture(tests, enter_new_folder, NULL);
    add_tests(tests);
    Suite *suite = suite_create(argv[0]);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);

    put_program_on_path();
    hide_hub();
    g_autofree char *root = g_dir_make_tmp("assay-test-XXXXXX", NULL);
    skipped =
        mmap(NULL, sizeof *skipped, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (skipped == MAP_FAILED || !root || chmod(root, 0755) != 0 || chdir(root) != 0)
        return EXIT_FAILURE;
    srunner_run_all(runner, CK_ENV);
    nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);

    /* Check knows no skips, and has counted them as passes. */
    int failed = srunner_ntests_failed(runner),
        passed = srunner_ntests_run(runner) - failed - *skipped;
    printf("%d passed, %d skipped, %d failed\n", passed, *skipped, failed);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : passed ? EXIT_SUCCESS : EXIT_SKIPPED;
}
