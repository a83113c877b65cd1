/* Whatever stops a command, stored results stay readable, nothing strays, and a run resumes. */
#include "support/evaluation.h"
#include "support/fake_task.h"

#include <linux/capability.h>
#include <signal.h>
#include <sys/prctl.h>

#define IMPORT "assay run sums.yaml --outputs "

enum { ITEMS = 40 };

static void store_a_run(void) {
    write_sums(ITEMS, 0, "");
    json_decref(shell_json("seq %d > first; " IMPORT "first --json", ITEMS));
}

static void assert_board_has(size_t entries) {
    g_autoptr(json_t) board = shell_json("assay leaderboard --format json");
    ck_assert_uint_eq(json_array_size(json_at(board, "boards.0.entries")), entries);
}

/* Starts the command after closing the reading end of its standard output. */
static outcome *into_closed_pipe(const char *command) {
    return shell("mkfifo pipe; exec 3<> pipe 4> pipe 3<&-; rm pipe; %s >&4", command);
}

START_TEST(a_closed_pipe_loses_no_run_and_no_gate) {
    store_a_run();
    outcome_free(shell("for i in $(seq 12); do cp first m$i; done"));
    g_autoptr(outcome) stored = into_closed_pipe(IMPORT "m? m?? --json --per-item -");
    ck_assert_str_eq(stored->err, "");
    ck_assert_int_eq(stored->status, 0);
    assert_board_has(13);
    g_autoptr(outcome) gated = into_closed_pipe(IMPORT "first --max exact_match=0.5");
    ck_assert_int_eq(gated->status, STATUS_GATE);
    assert_fails("assay list tasks > /dev/full", STATUS_FAILURE, "No space left");
}
END_TEST

/* The input is a pipe that stays open, so the signal comes while the rows are being written. */
START_TEST(a_signal_leaves_nothing_beside_the_per_item_file) {
    write_file("out/rows", "old");
    (void)signal(SIGINT, SIG_DFL); /* a background job inherits it ignored */
    g_autoptr(outcome) result =
        shell("mkfifo in; seq 200000 > r; (exec 3> in; cat r >&3; kill -%d $$) & "
              "exec assay score -p in -r r -m exact_match --per-item out/rows",
              _i ? SIGKILL : SIGINT);
    ck_assert_int_eq(result->status, 128 + (_i ? SIGKILL : SIGINT));
    g_autoptr(outcome) left = shell("ls -A out; cat out/rows");
    ck_assert_str_eq(left->out, "rows\nold");
}
END_TEST

START_TEST(a_live_run_resumes_after_a_full_disk) {
    store_a_run();
    g_autoptr(fake_server) server =
        fake_server_start(fake_model_handle, &(struct fake_model){0}, false);
    g_autofree char *command = fake_command(server, "sums.yaml", "");
    g_autofree char *cramped = g_strconcat("ulimit -f 8; ", command, NULL);
    assert_fails(cramped, STATUS_FAILURE, "cannot write results/sums/m-");
    assert_board_has(1);
    g_autoptr(json_t) summary = fake_run(server, "sums.yaml", "");
    ck_assert(number_at(summary, "metrics.exact_match.value") == 0.75);
    ck_assert(number_at(summary, "usage.reused") > 0);
    assert_board_has(2);
}
END_TEST

START_TEST(a_read_only_folder_is_refused_before_any_request) {
    store_a_run();
    prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE); /* or root would write all the same */
    outcome_free(shell("chmod -R a-w results"));
    g_autoptr(fake_server) server =
        fake_server_start(fake_model_handle, &(struct fake_model){0}, true);
    fake_run_fails(server, "sums.yaml", "", STATUS_FAILURE, "Permission denied");
    g_autoptr(json_t) requests = fake_server_requests(server);
    ck_assert_uint_eq(json_array_size(requests), 0);
    assert_fails(IMPORT "first", STATUS_FAILURE, "Permission denied");
    assert_board_has(1);
    outcome_free(shell("chmod -R u+w results"));
}
END_TEST

START_TEST(a_lack_of_memory_is_a_plain_failure) {
    skip_if_sanitized("its own maps pass any such limit");
    store_a_run();
    assert_fails("ulimit -d 100000; yes '{\"answer\":1}' | " IMPORT
                 "first --data - --per-item rows",
                 STATUS_FAILURE, "out of memory");
    g_autoptr(outcome) strays = shell("ls | grep -e rows -e core");
    ck_assert_str_eq(strays->out, "");
    assert_board_has(1);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_closed_pipe_loses_no_run_and_no_gate);
    tcase_add_loop_test(tests, a_signal_leaves_nothing_beside_the_per_item_file, 0, 2);
    tcase_add_test(tests, a_live_run_resumes_after_a_full_disk);
    tcase_add_test(tests, a_read_only_folder_is_refused_before_any_request);
    tcase_add_test(tests, a_lack_of_memory_is_a_plain_failure);
}
