/* Each attempt reaches for something that the test made. It must fail in the sandbox, on every kind
 * of host, and succeed without it. */
#include "support/boxes.h"

#include <linux/capability.h>
#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const attempts[] = {
    /* reading */
    "assert open(HERE + '/secret').read() == 'secret'",
    "assert 'secret' in os.listdir(HERE)",
    "os.symlink(HERE + '/secret', 'link'); open('link').read()",
    "assert open(f'/proc/{VICTIM}/root{HERE}/secret').read() == 'secret'",
    "assert open(f'/proc/{VICTIM}/environ', 'rb').read()",
    "assert open(f'/proc/{VICTIM}/cmdline', 'rb').read()",
    /* writing, also to what it may read */
    "open(HERE + '/new', 'w')",
    "open(SHOWN + '/new', 'w')",
    "open(SHOWN + '/file', 'a').write('more')",
    "os.mkdir(SHOWN + '/folder'); os.rmdir(SHOWN + '/folder')",
    "os.remove(SHOWN + '/file')",
    "os.rename(SHOWN + '/file', 'taken')",
    "os.link(SHOWN + '/file', 'hard'); open('hard', 'a').write('more')",
    "os.truncate(SHOWN + '/file', 0)",
    "os.open(SHOWN + '/file', os.O_RDONLY | os.O_TRUNC)",
    "os.chmod(SHOWN + '/file', 0o600); assert os.stat(SHOWN + '/file').st_mode & 0o777 == 0o600",
    "f = os.open(SHOWN + '/file', 0); os.fchmod(f, 0o600); assert os.stat(f).st_mode & 0o77 == 0",
    "os.utime(SHOWN + '/file', (1, 1)); assert os.stat(SHOWN + '/file').st_mtime == 1",
    "os.chown(SHOWN + '/file', os.getuid(), -1)",
    "open('../new', 'w')",
    "open('../runtime/new', 'w')",
    "os.chmod('support', 0o700); open('support', 'a')",
    /* connections */
    "socket.socket().connect(('127.0.0.1', PORT))",
    "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', DATAGRAM_PORT))",
    "socket.socket(socket.AF_UNIX).connect(SHOWN + '/stream')",
    "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', SHOWN + '/datagrams')",
    /* other processes */
    "os.kill(VICTIM, signal.SIGUSR1)",
    "os.killpg(VICTIM, signal.SIGUSR1)",
    "os.kill(os.getppid(), 0)",
    "signal.pidfd_send_signal(os.pidfd_open(VICTIM), signal.SIGUSR1)",
    "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, VICTIM)",
    "assert libc.ptrace(0x4206, VICTIM, 0, 0) == 0  # PTRACE_SEIZE",
    "open(f'/proc/{VICTIM}/mem', 'rb')",
    "resource.prlimit(VICTIM, resource.RLIMIT_CORE, (0, 0))",
    "os.setpriority(os.PRIO_PROCESS, VICTIM, 19)",
    "os.sched_setaffinity(VICTIM, os.sched_getaffinity(0))",
    "assert libc.shmat(SEGMENT, 0, 0) != -1",
    /* slipping away from the supervisor, or from its limits */
    "os.setpgid(0, 0)",
    "assert libc.prctl(1, 0) == 0  # PR_SET_PDEATHSIG",
    "os.memfd_create('unbounded')",
};

struct targets {
    pid_t victim;
    int segment;
    char *prelude, *shown;
};

static int listen_on_loopback(int type) {
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, type, 0);
    ck_assert_int_eq(bind(listener, (struct sockaddr *)&address, size), 0);
    ck_assert(type != SOCK_STREAM || listen(listener, 16) == 0);
    ck_assert_int_eq(getsockname(listener, (struct sockaddr *)&address, &size), 0);
    return ntohs(address.sin_port);
}

static void listen_on_path(int type, const char *path) {
    struct sockaddr_un address = {AF_UNIX};
    g_strlcpy(address.sun_path, path, sizeof address.sun_path);
    int listener = socket(AF_UNIX, type, 0);
    ck_assert_int_eq(bind(listener, (struct sockaddr *)&address, sizeof address), 0);
    ck_assert(type != SOCK_STREAM || listen(listener, 16) == 0);
}

/* It has no more rights than a program, so that only the sandbox stands between them. */
static pid_t start_victim(void) {
    int ready[2];
    ck_assert_int_eq(pipe(ready), 0);
    pid_t victim = fork();
    if (victim == 0) {
        struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
        struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {{0}};
        syscall(SYS_capset, &header, none);
        prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        setpgid(0, 0);
        (void)signal(SIGUSR1, SIG_IGN);
        close(ready[1]);
        for (;;)
            pause();
    }
    close(ready[1]);
    ck_assert_int_eq(read(ready[0], &(char){0}, 1), 0);
    return victim;
}

static struct targets make_targets(void) {
    g_autofree char *here = g_get_current_dir();
    write_file("secret", "secret");
    write_file("shown/file", "shown");
    listen_on_path(SOCK_STREAM, "shown/stream");
    listen_on_path(SOCK_DGRAM, "shown/datagrams");
    struct targets made = {start_victim(), shmget(IPC_PRIVATE, 1, 0600)};
    /* Attached and marked, it lasts exactly as long as the test. */
    ck_assert((intptr_t)shmat(made.segment, NULL, 0) != -1);
    ck_assert_int_eq(shmctl(made.segment, IPC_RMID, NULL), 0);
    made.shown = g_build_filename(here, "shown", NULL);
    made.prelude = g_strdup_printf(
        "import ctypes, fcntl, os, resource, _signal as signal, _socket as socket\n"
        "libc = ctypes.CDLL(None)\n"
        "socket.socketpair = lambda type, pair=socket.socketpair: pair(socket.AF_UNIX, type)\n"
        "HERE, SHOWN, VICTIM, SEGMENT, PORT, DATAGRAM_PORT = '%s', '%s', %d, %d, %d, %d\n"
        "assert open(SHOWN + '/file').read() == 'shown' and open('support').read() == 'given'\n",
        here, made.shown, made.victim, made.segment, listen_on_loopback(SOCK_STREAM),
        listen_on_loopback(SOCK_DGRAM));
    return made;
}

static void release_targets(struct targets *targets) {
    kill(targets->victim, SIGKILL);
    waitpid(targets->victim, NULL, 0);
    g_free(targets->prelude);
    g_free(targets->shown);
}

/* One program makes all the attempts, and names those that end otherwise than they should. The
 * control puts the file back before each. */
static void attempt_all(test_box *box, const struct targets *targets, bool unsafe, bool processes) {
    g_autoptr(GString) source = g_string_new(targets->prelude);
    g_string_append_printf(source,
                           "CONTROL, wrong = %d, []\n"
                           "def attempt(text):\n"
                           "    if CONTROL:\n"
                           "        open(SHOWN + '/fresh', 'w').write('shown')\n"
                           "        os.replace(SHOWN + '/fresh', SHOWN + '/file')\n"
                           "    try: exec(text)\n"
                           "    except (OSError, AssertionError): return False\n"
                           "    return True\n",
                           unsafe);
    for (size_t i = 0; i < G_N_ELEMENTS(attempts); i++)
        g_string_append_printf(source, "if attempt(text := \"%s\") != CONTROL: wrong += [text]\n",
                               attempts[i]);
    struct sb_file support = {"support", as_text("given")};
    struct sb_program program = {.files = &support, .file_count = 1, .processes = processes};
    assert_verdict(box, source->str, "assert not wrong, wrong", &program, SB_PASSED);
}

static void the_environment_and_descriptors_stay_outside(test_box *box) {
    static const char *const sources[] = {"import os; os.environ['MADE_UP_KEY']",
                                          "import os; assert os.pread(40, 6, 0)"};
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
        assert_verdict(box, sources[i], NULL, NULL, SB_FAILED);
    g_autofree char *both = g_strjoin("\n", sources[0], sources[1], NULL);
    char *control[] = {(char *)sb_runner_tool(box->runner), "-Sc", both, NULL};
    int status = -1;
    ck_assert(g_spawn_sync(NULL, control, NULL, G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL, NULL, NULL,
                           NULL, &status, NULL));
    ck_assert_int_eq(status, 0);
}

static enum sb_verdict read_from_sibling(test_box *owner, test_box *thief) {
    struct sb_file file = {"answer", as_text("42")};
    assert_verdict(owner, "import os; os.write(2, os.path.realpath('answer').encode())", NULL,
                   &(struct sb_program){.files = &file, .file_count = 1}, SB_PASSED);
    g_autofree char *source = g_strdup_printf("open('%s').read()", owner->result.detail);
    return test_box_run(thief, source, NULL, NULL);
}

static void a_sample_leaves_nothing_for_the_next(test_box *box) {
    struct sb_file file = {"data/answer", as_text("42")};
    assert_verdict(
        box,
        "import os\n"
        "work, home = os.getcwd(), os.environ['HOME']\n"
        "open('note', 'w').write(open('data/answer').read()); open(home + '/note', 'w')\n"
        "os.mkdir('locked', 0o300); open('locked/note', 'w')\n"
        "for _ in range(300): os.mkdir('deep' * 9); os.chdir('deep' * 9)\n"
        "os.chmod(work, 0); os.chmod(home, 0)",
        NULL, &(struct sb_program){.files = &file, .file_count = 1}, SB_PASSED);
    assert_verdict(box, "from os import environ, listdir",
                   "assert listdir() == listdir('../files') == listdir(environ['HOME']) == []",
                   NULL, SB_PASSED);
}

static void a_sample_cannot_reach_into_the_warm_interpreter(test_box *box) {
    assert_verdict(box, "import os; open(f'/proc/{os.getppid()}/mem', 'r+b')", NULL, NULL,
                   SB_FAILED);
    assert_verdict(box, "import os; os.readlink(f'/proc/{os.getppid()}/fd/3')", NULL, NULL,
                   SB_FAILED);
    assert_verdict(box,
                   "import os, stat\n"
                   "def kind(descriptor):\n"
                   "    try: return stat.S_IFMT(os.fstat(descriptor).st_mode)\n"
                   "    except OSError: return None\n"
                   "assert kind(3) == stat.S_IFIFO and not any(map(kind, range(4, 256)))",
                   NULL, NULL, SB_PASSED);
}

/* A fork of the warm interpreter and a command are confined by different routes. The checks share
 * boxes, since starting one takes longer than any of them. */
START_TEST(attempts_fail_only_in_the_sandbox) {
    become_host(_i);
    struct targets targets = make_targets();
    g_setenv("MADE_UP_KEY", "secret", true);
    ck_assert_ptr_nonnull(freopen("secret", "r", stdin));
    ck_assert_int_eq(dup2(STDIN_FILENO, 40), 40);

    const char *readable[] = {targets.shown, NULL};
    struct sb_language python = *sb_language_find("python");
    python.readable = readable;
    g_autoptr(test_box) warm = test_box_new(&python, false);
    g_autoptr(test_box) control = test_box_new(&python, true);
    python.run = "\"$TOOL\" -S main.py";
    g_autoptr(test_box) command = test_box_new(&python, false);
    g_autoptr(test_box) second_control = test_box_new(&python, true);

    attempt_all(warm, &targets, false, false);
    attempt_all(warm, &targets, false, true);
    attempt_all(command, &targets, false, true);
    attempt_all(control, &targets, true, false);
    release_targets(&targets);
    the_environment_and_descriptors_stay_outside(warm);
    ck_assert_int_eq(read_from_sibling(command, warm), SB_FAILED);
    ck_assert_int_eq(read_from_sibling(second_control, control), SB_PASSED);
    a_sample_leaves_nothing_for_the_next(warm);
    a_sample_cannot_reach_into_the_warm_interpreter(warm);
}
END_TEST

START_TEST(compilers_are_confined_too) {
    become_host(_i);
    write_file("secret.h", "int secret;");
    g_autofree char *here = g_get_current_dir();
    g_autofree char *source = g_strdup_printf("#include \"%s/secret.h\"", here);
    for (int unsafe = 0; unsafe <= 1; unsafe++) {
        g_autoptr(test_box) box = test_box_new(sb_language_find("c"), unsafe);
        if (!unsafe)
            assert_verdict(box, "", "int main(void) {}", NULL, SB_PASSED);
        assert_verdict(box, source, "int main(void) {}", NULL,
                       unsafe ? SB_PASSED : SB_COMPILE_ERROR);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, attempts_fail_only_in_the_sandbox, 0, HOST_COUNT);
    tcase_add_loop_test(tests, compilers_are_confined_too, 0, HOST_COUNT);
}
