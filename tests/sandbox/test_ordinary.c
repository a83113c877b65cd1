/* What right programs and unusual toolchains take for granted. */
#include "support/boxes.h"

static const struct sb_program with_processes = {.processes = true};

/* Where a row does not pass, its failure must show as the sandbox's. */
enum works { EVERYWHERE, IN_NAMESPACES, NOWHERE };

static const struct {
    enum works works;
    const char *source;
} programs[] = {
    {EVERYWHERE, "import getpass, os; assert getpass.getuser() == os.getlogin() == 'sandbox'"},
    {EVERYWHERE,
     "import os; os.makedirs(os.path.expanduser('~/.config/a')); assert not os.listdir()"},
    {EVERYWHERE, "import os, tempfile; os.replace(tempfile.mkstemp()[1], 'kept')"},
    {EVERYWHERE, "import mimetypes; assert mimetypes.guess_type('a.png')[0] == 'image/png'"},
    {EVERYWHERE, "import locale, os; locale.setlocale(locale.LC_ALL, ''); assert os.cpu_count()"},
    {EVERYWHERE, "import _sqlite3; _sqlite3.connect('a').execute('pragma journal_mode = wal')"},
    {EVERYWHERE, "from _socket import *; end, _ = socketpair()\n"
                 "end.setsockopt(SOL_SOCKET, SO_RCVBUF, 5000)\n"
                 "assert end.getsockopt(SOL_SOCKET, SO_RCVBUF) == 10000\n"
                 "before = end.getsockopt(SOL_SOCKET, SO_SNDBUF)\n"
                 "end.setsockopt(SOL_SOCKET, SO_SNDBUF, 1 << 30)\n"
                 "assert end.getsockopt(SOL_SOCKET, SO_SNDBUF) == before"},
    {IN_NAMESPACES, "import os; assert os.listdir('/tmp') == []\n"
                    "open('/tmp/a', 'w').write('1'); open('a', 'w').write('2')\n"
                    "assert open('/var/tmp/a').read() == '1'; os.chmod('/tmp', 0)"},
    {IN_NAMESPACES, "import os; assert os.listdir('/tmp') == []"},
    {IN_NAMESPACES, "import grp, os, pwd; user = pwd.getpwuid(os.getuid())\n"
                    "assert pwd.getpwall() == [user] and user.pw_dir == os.environ['HOME']\n"
                    "assert user.pw_name == grp.getgrgid(os.getgid()).gr_name == 'sandbox'"},
    {IN_NAMESPACES, "import os; open('a', 'w'); os.chown('a', os.getuid(), os.getgid())"},
    {IN_NAMESPACES, "from _socket import *; assert gethostbyname('localhost') == '127.0.0.1'"},
    {IN_NAMESPACES, "import os, subprocess\n"
                    "child = subprocess.Popen(['sleep', '9'], start_new_session=True)\n"
                    "os.killpg(os.getpgid(child.pid), 15); assert child.wait() == -15"},
    {IN_NAMESPACES, "import multiprocessing; assert multiprocessing.Pool(1).map(abs, [-1]) == [1]"},
    {NOWHERE, "import multiprocessing; multiprocessing.Manager()"},
};

START_TEST(right_programs_pass_or_are_seen_to_be_denied) {
    become_host(_i ? HOST_USER : HOST_USER_WITHOUT_NAMESPACES);
    g_autoptr(test_box) box = test_box_for("python");
    for (size_t i = 0; i < G_N_ELEMENTS(programs); i++) {
        bool works = programs[i].works == EVERYWHERE || (programs[i].works == IN_NAMESPACES && _i);
        assert_verdict(box, programs[i].source, NULL, &with_processes,
                       works ? SB_PASSED : SB_FAILED);
        ck_assert_msg(sb_shows_denial(box->result.detail) != works, "%s", box->result.detail);
    }
    assert_verdict(box, "open('absent')", NULL, NULL, SB_FAILED);
    ck_assert(!sb_shows_denial(box->result.detail));
}
END_TEST

/* The stand-ins choose as Python 3.14's multiprocessing and scikit-learn's threadpoolctl do. */
START_TEST(modules_are_steered_from_what_is_refused) {
    const struct sb_file files[] = {
        {"threadpoolctl.py", as_text("_HAS_PROCFS = True")},
        {"multiprocessing/__init__.py", as_text("")},
        {"multiprocessing/context.py",
         as_text("class ForkContext: pass\n"
                 "class DefaultContext:\n"
                 "    def __init__(self, context): self.chosen = context\n"
                 "_default_context = DefaultContext('forkserver')")},
    };
    g_autoptr(test_box) box = test_box_for("python");
    assert_verdict(box, "import threadpoolctl; from multiprocessing import context",
                   "assert type(context._default_context.chosen) is context.ForkContext\n"
                   "assert not threadpoolctl._HAS_PROCFS",
                   &(struct sb_program){.files = files, .file_count = G_N_ELEMENTS(files)},
                   SB_PASSED);
}
END_TEST

START_TEST(a_toolchain_under_tmp_outlasts_each_case) {
    become_host(_i ? HOST_USER : HOST_WITHOUT_LANDLOCK);
    char folder[] = "/tmp/assay-test-XXXXXX";
    ck_assert_ptr_nonnull(mkdtemp(folder));
    g_autoptr(outcome) made = shell("cd %s && echo kept >shown && echo secret >unshown", folder);
    g_autofree char *shown = g_build_filename(folder, "shown", NULL);
    struct sb_language bash = *sb_language_find("bash");
    bash.readable = (const char *[]){shown, NULL};
    g_autoptr(test_box) box = test_box_new(&bash, false);
    g_autofree char *source =
        g_strdup_printf("folder=%s; echo more >>$folder/shown\n"
                        "cat $folder/shown $folder/unshown /tmp/litter\n"
                        "rm $folder; mkdir $folder; echo forged | tee $folder/shown >/tmp/litter",
                        folder);
    const struct sb_case kept = {.expected = as_text("kept")}, cases[] = {kept, kept};
    enum sb_verdict verdict =
        test_box_run(box, source, NULL, &(struct sb_program){.cases = cases, .case_count = 2});
    g_autoptr(outcome) left = shell("cat %s; rm -r %s", shown, folder);
    ck_assert_msg(verdict == SB_PASSED, "%s", box->result.detail);
    ck_assert_str_eq(left->out, "kept\n");
}
END_TEST

/* As an ordinary user, who could do the host no harm if this broke. */
START_TEST(the_hosts_tmp_can_be_shown_whole_but_not_its_root) {
    become_host(HOST_USER);
    struct sb_language bash = *sb_language_find("bash");
    bash.readable = (const char *[]){"/tmp", NULL};
    g_autoptr(test_box) whole = test_box_new(&bash, false);
    assert_verdict(whole, "", "touch mine ~/mine; [[ -d /tmp && ! -w /tmp ]]", NULL, SB_PASSED);
    bash.readable = (const char *[]){"/usr/..", NULL};
    g_autoptr(test_box) root = test_box_new(&bash, false);
    assert_verdict(root, "", "true", NULL, SB_FAULT);
    assert_contains(root->result.detail, "cannot make /usr/.. visible");
}
END_TEST

/* One library is found through the tool's RPATH, and the next through that library's RUNPATH, in a
 * folder that holds other things too. */
START_TEST(libraries_are_found_as_the_loader_finds_them) {
    become_host(_i ? HOST_ROOT : HOST_FIRST_LANDLOCK);
    write_file("project/far.c", "int far(void) { return 7; }");
    write_file("near/lib/near.c", "int far(void); int near(void) { return far(); }");
    write_file("tool/bin/tool.c", "int near(void), system(const char *);\n"
                                  "int main(void) { return near() != 7 || system(\". ./main\"); }");
    g_autoptr(outcome) built =
        shell("gcc -shared -fPIC -o project/libfar.so project/far.c && "
              "gcc -shared -fPIC -o near/lib/libnear.so near/lib/near.c -Lproject -lfar "
              "'-Wl,--enable-new-dtags,-rpath,$ORIGIN/../../project' && "
              "gcc -o tool/bin/tool tool/bin/tool.c -Lnear/lib -lnear -Wl,-rpath-link,project "
              "-Wl,--disable-new-dtags,-rpath,/absent/lib:$PWD/near/lib");
    ck_assert_msg(built->status == 0, "%s", built->err);
    struct sb_language row = {.name = "own",
                              .tool = "tool/bin/tool",
                              .file = "main",
                              .run = "\"$TOOL\"",
                              .processes = true,
                              .proof.after_tests = "echo {proof} >&2"};
    g_autoptr(test_box) box = test_box_new(&row, false);
    assert_verdict(box, "set -e", "test -s \"${TOOL%/tool/*}/project/libfar.so\"", NULL, SB_PASSED);
    assert_verdict(box, "set -e", "cat \"${TOOL%/tool/*}/project/far.c\"", NULL, SB_FAILED);
}
END_TEST

static void assert_trial_passes(const char *name, const char *script) {
    g_autoptr(outcome) made = shell("%s", script);
    ck_assert_msg(made->status == 0, "%s", made->err);
    struct sb_language row = *sb_language_find(name);
    g_autofree char *tool = g_strconcat("kit/bin/", row.tool, NULL);
    row.tool = tool;
    g_autoptr(test_box) box = test_box_new(&row, false);
    struct sb_error error;
    ck_assert_msg(sb_box_try(box->box, &row, &error), "%s", error.message);
}

/* As conda's does. */
START_TEST(a_compiler_may_bring_its_own_system_root) {
    write_file("kit/root/usr/include/own.h", "");
    write_file("kit/bin/gcc", "#!/bin/sh\nroot=${0%/*}/../root\n"
                              "case $1 in -v) exit;; -print-sysroot) exec echo \"$root\";; esac\n"
                              "exec /usr/bin/gcc -include \"$root/usr/include/own.h\" \"$@\"");
    assert_trial_passes("c", "chmod +x kit/bin/gcc");
}
END_TEST

/* It reports a home in which there is no compiler. */
START_TEST(the_layout_of_java_8_is_known) {
    write_file("kit/jre/lib/rt.jar", "");
    write_file("kit/bin/javac", "#!/bin/sh\nkit=${0%/bin/*}\ncat \"$kit/jre/lib/rt.jar\" || exit\n"
                                "echo \"  java.home = $kit/jre\n  java.version = 1.8.0\" >&2\n"
                                "[ ! -d .out ] || touch .out/Main.class");
    write_file("kit/bin/java", "#!/bin/sh\nexec grep -o '[a-p]\\{32\\}' Main.java >&2");
    assert_trial_passes("java", "chmod +x kit/bin/*");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, right_programs_pass_or_are_seen_to_be_denied, 0, 2);
    tcase_add_test(tests, modules_are_steered_from_what_is_refused);
    tcase_add_loop_test(tests, a_toolchain_under_tmp_outlasts_each_case, 0, 2);
    tcase_add_test(tests, the_hosts_tmp_can_be_shown_whole_but_not_its_root);
    tcase_add_loop_test(tests, libraries_are_found_as_the_loader_finds_them, 0, 2);
    tcase_add_test(tests, a_compiler_may_bring_its_own_system_root);
    tcase_add_test(tests, the_layout_of_java_8_is_known);
}
