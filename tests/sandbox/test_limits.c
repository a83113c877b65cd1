/* Each program here is bounded by itself, and has a control that shows it passing: under a wider
 * limit, or outside the sandbox. */
#include "support/boxes.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static const struct sb_program with_processes = {.processes = true};

/* These checks share a box, since starting one takes longer than most of them. */

static void memory_is_bounded(test_box *box) {
    static const char *const sources[] = {
        "data = b'x' * (32 << 20)",
        "import mmap; shared = mmap.mmap(-1, 32 << 20); shared[::4096] = bytes(32 << 8)",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        assert_verdict(box, sources[i], NULL, &(struct sb_program){.memory_mb = 32},
                       SB_OUT_OF_MEMORY);
        assert_verdict(box, sources[i], NULL, NULL, SB_PASSED);
    }
    assert_verdict(box, "bytes(3 << 30)", NULL, NULL, SB_OUT_OF_MEMORY);
    assert_verdict(box, "bytes(3 << 30)", NULL, &(struct sb_program){.memory_mb = 4096}, SB_PASSED);
}

static void limits_cover_all_of_a_programs_processes(test_box *box) {
    static const char pattern[] = "import os, time\n"
                                  "ready, signal = os.pipe()\n"
                                  "for _ in range(4):\n"
                                  "    if os.fork() == 0:\n"
                                  "        %s\n"
                                  "        os.write(signal, b'x'); time.sleep(5); os._exit(0)\n"
                                  "for _ in range(4): os.read(ready, 1)\n"
                                  "time.sleep(%g)";
    static const char hoard[] = "data = b'x' * (6 << 20)";
    static const char spin[] = "while time.process_time() < 0.04: pass";
    for (int control = 0; control <= 1; control++) {
        g_autofree char *hoarders = g_strdup_printf(pattern, hoard, control ? 0.03 : 1);
        g_autofree char *spinners = g_strdup_printf(pattern, spin, control ? 0.03 : 1);
        assert_verdict(box, hoarders, NULL,
                       &(struct sb_program){.processes = true, .memory_mb = control ? 512 : 40},
                       control ? SB_PASSED : SB_OUT_OF_MEMORY);
        assert_verdict(box, spinners, NULL,
                       &(struct sb_program){.processes = true, .seconds = control ? 3 : 0.08},
                       control ? SB_PASSED : SB_TIMED_OUT);
    }
}

static void threads_are_allowed_and_processes_are_asked_for(test_box *box, enum host host) {
    static const char *const starters[] = {
        "import os; os.fork() or os._exit(0)",
        "import os; assert os.system('true') == 0",
        "import subprocess; subprocess.run(['true'], check=True)",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(starters); i++) {
        assert_verdict(box, starters[i], NULL, NULL, SB_FAILED);
        assert_verdict(box, starters[i], NULL, &with_processes, SB_PASSED);
    }
    assert_verdict(box,
                   "from concurrent.futures import ThreadPoolExecutor\n"
                   "assert list(ThreadPoolExecutor(8).map(abs, [-1, -2])) == [1, 2]",
                   NULL, NULL, SB_PASSED);
    bool may_signal =
        host != HOST_FIRST_LANDLOCK && (sb_runner_layers(box->runner)->landlock_abi >= 6 ||
                                        sb_runner_layers(box->runner)->active[SB_LAYER_NAMESPACES]);
    assert_verdict(box, "import subprocess; subprocess.Popen(['sleep', '5']).terminate()", NULL,
                   &with_processes, may_signal ? SB_PASSED : SB_FAILED);
}

#define THREADS(count)                                                                             \
    "import _thread, time\n"                                                                       \
    "_thread.stack_size(1 << 16)\n"                                                                \
    "for _ in range(" #count "): _thread.start_new(time.sleep, (5,))\n"
#define PROCESSES(count)                                                                           \
    "import os, time\n"                                                                            \
    "for _ in range(" #count "): os.posix_spawn('/bin/sleep', ['sleep', '5'], {})\n"

static void processes_and_threads_are_counted(test_box *box) {
    assert_verdict(box, THREADS(300) "time.sleep(2)", NULL, NULL, SB_CRASHED);
    assert_contains(box->result.detail, "more than 256 processes and threads");
    assert_verdict(box, THREADS(230) PROCESSES(40) "time.sleep(2)", NULL, &with_processes,
                   SB_CRASHED);
    assert_verdict(box, THREADS(230) PROCESSES(5) "time.sleep(0.03)", NULL, &with_processes,
                   SB_PASSED);
}

static const char one_file[] = "f = open('big', 'wb', 0); f.seek(129 << 20); f.write(b'x')";
/* No folder is past the limit alone. */
#define IN_EACH_FOLDER(count, action)                                                              \
    "import os\n"                                                                                  \
    "folders = '.', os.environ['HOME'], os.environ.get('ELSEWHERE', '/tmp')\n"                     \
    "for i in range(" #count "): open(f'{folders[i % 3]}/big{i}', 'wb', 0)." action
static const char many_bytes[] = IN_EACH_FOLDER(130, "write(bytes(1 << 20))");
static const char many_files[] = IN_EACH_FOLDER(4200, "close()");

static void files_are_bounded(test_box *box, enum host host) {
    assert_verdict(box, one_file, NULL, NULL, SB_FAILED);
    assert_contains(box->result.detail, "File too large");
    if (!sb_runner_layers(box->runner)->active[SB_LAYER_NAMESPACES]) {
        assert_contains(sb_layers_weakness(sb_runner_layers(box->runner), 0), "for each file");
        return;
    }
    assert_verdict(box,
                   "import os; work, home, tmp = map(os.stat, ['.', os.environ['HOME'], '/tmp'])\n"
                   "assert work.st_dev == home.st_dev == tmp.st_dev; room = os.statvfs('.')\n"
                   "assert room.f_blocks * room.f_frsize == 128 << 20 and room.f_ffree < 4096",
                   NULL, NULL, SB_PASSED);
    /* Each host has the same file system, so filling one is enough. */
    const char *const sources[] = {many_bytes, many_files};
    for (size_t i = 0; host == HOST_USER && i < G_N_ELEMENTS(sources); i++) {
        assert_verdict(box, sources[i], NULL, NULL, SB_FAILED);
        assert_contains(box->result.detail, "No space left");
    }
}

static void output_is_bounded(test_box *box) {
    struct sb_case blank = {.expected = as_text("")};
    struct sb_program one_case = {.cases = &blank, .case_count = 1};
    assert_verdict(box, "print(' ' * (1 << 20))", NULL, &one_case, SB_PASSED);
    assert_verdict(box,
                   "import sys\n"
                   "for _ in range(999): print('x' * 999); print('y' * 99, file=sys.stderr)\n"
                   "print('the end', file=sys.stderr)",
                   NULL, NULL, SB_PASSED);
    ck_assert(g_str_has_suffix(box->result.detail, "yyy\nthe end\n"));
}

static void time_is_cpu_time(test_box *box) {
    static const char spinner[] = "import time\n"
                                  "while time.process_time() < 0.06:\n"
                                  "    try: sum(range(1000))\n"
                                  "    except BaseException: pass";
    const struct sb_program brief = {.seconds = 0.04};
    assert_verdict(box, spinner, NULL, &brief, SB_TIMED_OUT);
    assert_contains(box->result.detail, "CPU time");
    assert_verdict(box, spinner, NULL, NULL, SB_PASSED);
    ck_assert_double_ge(box->result.seconds, 0.055);
    assert_verdict(box, "import time; time.sleep(0.06)", NULL, &brief, SB_PASSED);
}

START_TEST(the_same_programs_pass_unconfined) {
    /* Python can crash if it shuts down while threads are still starting. */
    static const char threads[] = THREADS(300) "import os; os._exit(0)";
    const char *const sources[] = {threads, one_file, many_bytes, many_files};
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        write_file("main.py", sources[i]);
        g_autoptr(outcome) result =
            shell("PATH=/usr/bin:$PATH HOME=. ELSEWHERE=. python3 -S main.py && rm -f big*");
        ck_assert_msg(result->status == 0, "%s\n%s", sources[i], result->err);
    }
}
END_TEST

/* No layer takes part in this, so one host is enough. */
START_TEST(a_flood_of_output_fails) {
    g_autoptr(test_box) box = test_box_for("python");
    struct sb_case blank = {.expected = as_text("")};
    assert_verdict(box, "for _ in range(65): print(' ' * (1 << 20))", NULL,
                   &(struct sb_program){.cases = &blank, .case_count = 1}, SB_FAILED);
    assert_contains(box->result.detail, "printed more than 64 MB");
}
END_TEST

/* The supervisor finds processes in two ways: in its own PID namespace, and among the host's. */
START_TEST(a_command_that_starts_too_many_processes_is_stopped) {
    become_host(_i ? HOST_USER : HOST_ROOT_WITHOUT_NAMESPACES);
    static const char script[] = "exec 4< <(sleep 2); for i in {1..%d}; do read -u 4 & done";
    g_autoptr(test_box) bash = test_box_for("bash");
    g_autofree char *many = g_strdup_printf(script, 300), *few = g_strdup_printf(script, 5);
    assert_verdict(bash, many, "wait", NULL, SB_CRASHED);
    assert_verdict(bash, few, "true", NULL, SB_PASSED);
}
END_TEST

START_TEST(limits_follow_a_program_into_new_sessions) {
    become_host(_i ? HOST_USER : HOST_WITHOUT_LANDLOCK);
    static const char pattern[] = "import os, time\n"
                                  "if os.fork() == 0:\n"
                                  "    os.setsid(); os.fork() and os._exit(0)\n"
                                  "    %s\n"
                                  "time.sleep(20)";
    g_autofree char *hoarder = g_strdup_printf(pattern, "data = b'x' * (40 << 20)");
    g_autofree char *spinner = g_strdup_printf(pattern, "while time.process_time() < 5: pass");
    g_autoptr(test_box) box = test_box_for("python");
    assert_verdict(box, hoarder, NULL, &(struct sb_program){.processes = true, .memory_mb = 40},
                   SB_OUT_OF_MEMORY);
    assert_verdict(box, spinner, NULL, &(struct sb_program){.processes = true, .seconds = 0.05},
                   SB_TIMED_OUT);
    assert_contains(box->result.detail, "CPU time");
    assert_verdict(box,
                   "import os, time\n"
                   "if os.fork() == 0:\n"
                   "    for _ in range(200): os.setsid(); os.fork() and os._exit(0)\n"
                   "    time.sleep(5); os._exit(0)\n"
                   "time.sleep(0.01)",
                   NULL, &with_processes, SB_PASSED);
    /* The supervisor, an interpreter and this fork of it. */
    assert_verdict(box, "import os", "assert sum(map(str.isdigit, os.listdir('/proc'))) == 3", NULL,
                   SB_PASSED);
}
END_TEST

START_TEST(a_sleeper_meets_the_backstop) {
    g_autoptr(test_box) box = test_box_for("python");
    assert_verdict(box, "import time; time.sleep(20)", NULL, &(struct sb_program){.seconds = 0.1},
                   SB_TIMED_OUT);
    assert_contains(box->result.detail, "waited for too long");
}
END_TEST

/* A `sleep` that only this test starts. */
static char *new_marker(void) {
    return g_strdup_printf("20.%09d%d", g_random_int_range(0, 999999999), getpid());
}

static pid_t find_marked(const char *marker) {
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    for (const char *name; (name = g_dir_read_name(processes));) {
        g_autofree char *path = g_strdup_printf("/proc/%s/cmdline", name), *words = NULL;
        size_t size = 0;
        if (g_file_get_contents(path, &words, &size, NULL) &&
            memmem(words, size, marker, strlen(marker)))
            return (pid_t)g_ascii_strtoll(name, NULL, 10);
    }
    return 0;
}

static bool tmp_is_empty(void) {
    g_autoptr(GDir) folder = g_dir_open("tmp", 0, NULL);
    return !g_dir_read_name(folder);
}

#define assert_soon(condition)                                                                     \
    for (int tries = 0; !(condition); tries++) {                                                   \
        ck_assert_msg(tries < 2000, "never: %s", #condition);                                      \
        g_usleep(5000);                                                                            \
    }

/* Returns once a daemon runs, which has left the session if it could. */
static char *daemon_source(const char *marker) {
    return g_strdup_printf("import os\n"
                           "started, held = os.pipe()\n"
                           "if os.fork() == 0:\n"
                           "    try: os.setsid()\n"
                           "    except OSError: pass\n"
                           "    os.fork() and os._exit(0)\n"
                           "    os.execv('/bin/sleep', ['sleep', '%s'])\n"
                           "os.close(held); os.read(started, 1); open('litter', 'w')",
                           marker);
}

static void nothing_outlives_its_run(test_box *box) {
    g_autofree char *marker = new_marker(), *source = daemon_source(marker);
    assert_verdict(box, source, NULL, &with_processes, SB_PASSED);
    ck_assert_int_eq(find_marked(marker), 0);
}

START_TEST(a_daemon_outlives_an_unconfined_run) {
    g_autofree char *marker = new_marker(), *source = daemon_source(marker);
    g_autoptr(test_box) control = test_box_new(sb_language_find("python"), true);
    assert_verdict(control, source, NULL, &with_processes, SB_PASSED);
    assert_soon(find_marked(marker) != 0);
    pid_t survivor = find_marked(marker);
    ck_assert(survivor > 0 && kill(survivor, SIGKILL) == 0);
}
END_TEST

static void nothing_is_left_when_the_caller_is_killed(test_box *idle) {
    g_autofree char *marker = new_marker(), *source = daemon_source(marker);
    pid_t caller = fork();
    if (caller == 0) {
        setpgid(0, 0);
        test_box_run(idle, source, "import time; time.sleep(20)",
                     &(struct sb_program){.processes = true, .seconds = 20});
        _exit(0);
    }
    assert_soon(find_marked(marker) != 0);
    ck_assert_int_eq(kill(-caller, SIGKILL), 0);
    waitpid(caller, NULL, 0);
    assert_soon(find_marked(marker) == 0 && tmp_is_empty());
}

START_TEST(limits_hold_on_each_host) {
    become_host(_i);
    g_autoptr(test_box) box = test_box_for("python");
    memory_is_bounded(box);
    limits_cover_all_of_a_programs_processes(box);
    threads_are_allowed_and_processes_are_asked_for(box, _i);
    processes_and_threads_are_counted(box);
    files_are_bounded(box, _i);
    output_is_bounded(box);
    time_is_cpu_time(box);
    nothing_outlives_its_run(box);
    sb_box_free(box->box);
    ck_assert(tmp_is_empty());
    box->box = sb_box_new(box->runner);
    nothing_is_left_when_the_caller_is_killed(box);
}
END_TEST

struct cancellation {
    sb_box *box;
    const char *marker;
};

static void *cancel_once_started(void *data) {
    const struct cancellation *cancellation = data;
    assert_soon(find_marked(cancellation->marker) != 0);
    sb_box_cancel(cancellation->box);
    return NULL;
}

START_TEST(cancelling_ends_the_run) {
    g_autofree char *marker = new_marker(), *source = g_strconcat("sleep ", marker, NULL);
    g_autoptr(test_box) box = test_box_for("bash");
    struct cancellation cancellation = {box->box, marker};
    pthread_t thread;
    pthread_create(&thread, NULL, cancel_once_started, &cancellation);
    assert_verdict(box, source, NULL, &(struct sb_program){.seconds = 20}, SB_FAULT);
    pthread_join(thread, NULL);
    ck_assert_int_eq(find_marked(marker), 0);
    assert_verdict(box, "true", NULL, NULL, SB_FAULT);
}
END_TEST

START_TEST(a_killed_supervisor_is_a_fault_and_is_replaced) {
    g_autoptr(test_box) box = test_box_for("python");
    assert_verdict(box, "", NULL, NULL, SB_PASSED);
    g_autofree char *children = read_file("/proc/thread-self/children");
    pid_t supervisor = (pid_t)g_ascii_strtoll(children, NULL, 10);
    ck_assert(supervisor > 0 && kill(supervisor, SIGKILL) == 0);
    assert_soon(test_box_run(box, "", NULL, NULL) == SB_FAULT);
    assert_verdict(box, "", NULL, NULL, SB_PASSED);
}
END_TEST

void add_tests(TCase *tests) {
    /* No limit depends on the network namespace. */
    tcase_add_loop_test(tests, limits_hold_on_each_host, 0, HOST_WITHOUT_NETWORK_NAMESPACE);
    tcase_add_test(tests, the_same_programs_pass_unconfined);
    tcase_add_test(tests, a_flood_of_output_fails);
    tcase_add_loop_test(tests, a_command_that_starts_too_many_processes_is_stopped, 0, 2);
    tcase_add_loop_test(tests, limits_follow_a_program_into_new_sessions, 0, 2);
    tcase_add_test(tests, a_daemon_outlives_an_unconfined_run);
    tcase_add_test(tests, a_sleeper_meets_the_backstop);
    tcase_add_test(tests, cancelling_ends_the_run);
    tcase_add_test(tests, a_killed_supervisor_is_a_fault_and_is_replaced);
}
