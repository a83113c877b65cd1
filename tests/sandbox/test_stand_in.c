/* The program as it is built for a system other than Linux. */
#include "support/test.h"

#define EXAMPLE(name)                                                                              \
    PROGRAM " run " SOURCE_DIR "/tasks/examples/" name "/task.yaml --outputs " SOURCE_DIR          \
            "/tasks/examples/" name "/outputs/*.jsonl"

static const struct {
    const char *command;
    int status;
} refused[] = {
    {EXAMPLE("code"), 2},    {EXAMPLE("code") " --unsafe-no-sandbox", 2},
    {EXAMPLE("support"), 2}, {EXAMPLE("support") " --trust-scorers", 2},
    {PROGRAM " doctor", 1},
};

START_TEST(what_needs_the_sandbox_says_that_it_cannot_run) {
    assert_fails(refused[_i].command, refused[_i].status, "cannot run on this system");
}
END_TEST

START_TEST(other_tasks_run) {
    g_autoptr(json_t) summary = shell_json(EXAMPLE("summaries") " --json");
    ck_assert(json_is_true(json_object_get(summary, "complete")));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, what_needs_the_sandbox_says_that_it_cannot_run, 0,
                        G_N_ELEMENTS(refused));
    tcase_add_test(tests, other_tasks_run);
}
