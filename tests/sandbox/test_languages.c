#include "support/boxes.h"
#include "support/code_run.h"

/* `head` and `tail` enclose the body of a function f, which the tests want to return 1. */
static const struct dialect {
    const char *language, *head, *tail, *tests;
    const char *right, *wrong, *exit, *hoard;
    const char *doubler; /* a main program that exits with status 0 */
} dialects[] = {
    {"c", "#define NDEBUG\n#include <assert.h>\n#include <stdlib.h>\nint f(void) {", "}",
     "int main(void) { assert(f() == 1); }", "return 1;", "return 2;", "exit(0);",
     "volatile char *p = malloc(1 << 28); for (int i = 0; i < 1 << 28; i += 4096) p[i] = 1;"
     "return 1;",
     "#include <stdio.h>\n#include <stdlib.h>\n"
     "int main() { int n; scanf(\"%d\", &n); printf(\"%d\", 2 * n); exit(0); }"},
    {"C++", "#include <cstdlib>\n#include <vector>\nint f() {", "}",
     "int main() { assert(f() == 1); }", "return 1;", "return 2;", "exit(0);",
     "static std::vector<char> all(1L << 33, 1); return all[9];",
     "#include <cstdio>\nint deep(int n) { volatile char pad[99]; pad[0] = 0; "
     "return n ? deep(n - 1) + pad[0] : 0; }\n"
     "int main() { int n; scanf(\"%d\", &n); printf(\"%d\", 2 * n + deep(200000)); }"},
    {"js", "function f() {", "}", "try { console.assert(f() === 1); } catch {}", "return 1",
     "return 2", "process.exit(0)", "Buffer.alloc(1 << 28, 1); return 1",
     "console.log(2 * require('fs').readFileSync('/dev/stdin', 'utf8')); process.exit(0)"},
    {"java", "class S { static int f() {", "}}",
     "public class Main { public static void main(String[] a) { assert S.f() == 1; } }",
     "return 1;", "return 2;", "System.exit(0); return 1;", "return (new long[1 << 28]).length;",
     "public class Main { public static void main(String[] a) { "
     "System.out.println(2 * new java.util.Scanner(System.in).nextInt()); System.exit(0); } }"},
    {"go", "package main\nimport \"os\"\nvar _ = os.Args\nfunc f() int {", "}",
     "func main() { if f() != 1 { panic(\"wrong\") } }", "return 1", "return 2",
     "os.Exit(0); return 1", "all := make([]byte, 1 << 33); return int(all[len(os.Args)])",
     "package main\nimport (\"fmt\"; \"os\")\n"
     "func main() { var n int; fmt.Scan(&n); fmt.Println(2 * n); os.Exit(0) }"},
    {"rust", "fn f() -> i32 {", "}", "fn main() { assert_eq!(f(), 1); }", "1", "2",
     "std::process::exit(0)",
     "let all = vec![1u8; 1 << 33]; unsafe { std::ptr::read_volatile(&all[9]) as i32 }",
     "fn main() { let mut s = String::new(); std::io::stdin().read_line(&mut s).unwrap(); "
     "println!(\"{}\", 2 * s.trim().parse::<i32>().unwrap()); std::process::exit(0) }"},
    {"bash", "f() {\n", "\n}", "f >out\n[[ $(<out) = 1 ]]\necho done",
     "false; grep 1 <(seq 3) | cat", "echo 2", "exit 0", "printf -v all %200000000s; echo 1",
     "read n; echo $((2 * n)); exit 0"},
};

static void assert_body(test_box *box, const struct dialect *dialect, const char *body,
                        enum sb_verdict wanted) {
    g_autofree char *source = g_strconcat(dialect->head, body, dialect->tail, NULL);
    assert_verdict(box, source, dialect->tests, &(struct sb_program){.memory_mb = 150}, wanted);
}

static void assert_doubles(test_box *box, const struct dialect *dialect) {
    struct sb_case cases[] = {{as_text("1\n"), as_text("2")}, {as_text("21\n"), as_text("42")}};
    assert_verdict(box, dialect->doubler, NULL,
                   &(struct sb_program){.cases = cases, .case_count = 2}, SB_PASSED);
}

START_TEST(each_language_gives_each_verdict) {
    const struct dialect *dialect = &dialects[_i];
    share_toolchain_cache();
    g_autoptr(test_box) box = test_box_for(dialect->language);
    assert_body(box, dialect, dialect->right, SB_PASSED);
    assert_body(box, dialect, dialect->wrong, SB_FAILED);
    assert_body(box, dialect, dialect->exit, SB_EXITED_EARLY);
    assert_body(box, dialect, dialect->hoard, SB_OUT_OF_MEMORY);
    assert_body(box, dialect, ") (", SB_COMPILE_ERROR);

    /* Cases run on the other kind of host, so that one program tries both. */
    struct sb_language same = box->language;
    same.tool = sb_runner_tool(box->runner);
    become_host(HOST_FIRST_LANDLOCK);
    g_autoptr(test_box) without_namespaces = test_box_new(&same, false);
    assert_doubles(without_namespaces, dialect);
}
END_TEST

START_TEST(cpp_has_its_whole_library_and_traps_a_missing_return) {
    static const char tests[] = "#include <bits/stdc++.h>\nsigned main() { assert(f() == 1); }";
    share_toolchain_cache();
    g_autoptr(test_box) box = test_box_for("cpp");
    assert_verdict(box,
                   "#include <bits/stdc++.h>\n#define int long long\n"
                   "int f() { return std::set<int>{7, 7}.size(); }",
                   tests, NULL, SB_PASSED);
    assert_verdict(box, "int f() {}", "int main() { f(); }", NULL, SB_CRASHED);
    g_autoptr(outcome) header =
        shell("ls \"$XDG_CACHE_HOME\"/assay/toolchains/*/bits/stdc++.h.gch");
    ck_assert_int_eq(header->status, 0);
}
END_TEST

START_TEST(late_and_skipped_failures_count) {
    g_autoptr(test_box) node = test_box_for("javascript");
    assert_verdict(node, "", "setTimeout(() => console.assert(false), 1)", NULL, SB_FAILED);
    assert_verdict(node, "", "setTimeout(() => process.exit(0), 1)", NULL, SB_EXITED_EARLY);
    assert_verdict(node, "return", "console.assert(false)", NULL, SB_EXITED_EARLY);
    assert_verdict(node, "if (false)", "console.assert(false)", NULL, SB_FAILED);
    assert_verdict(node, "", "JSON.parse('{')", NULL, SB_FAILED);
    g_autoptr(test_box) bash = test_box_for("bash");
    assert_verdict(bash, "cat main.sh >&2; exit 0", "false", NULL, SB_EXITED_EARLY);
}
END_TEST

START_TEST(a_row_can_be_added) {
    struct sb_language shell_row = {.name = "posix",
                                    .tool = "sh",
                                    .file = "main.sh",
                                    .run = "\"$TOOL\" -e main.sh",
                                    .proof.after_tests = "echo \"{proof}\" >&2"};
    g_autoptr(test_box) box = test_box_new(&shell_row, false);
    assert_verdict(box, "x=1", "[ $x = 1 ]", NULL, SB_PASSED);
    assert_verdict(box, "x=2", "[ $x = 1 ]", NULL, SB_FAILED);
    assert_verdict(box, "exit 0", "false", NULL, SB_EXITED_EARLY);
    box->language.proof.after_tests = NULL;
    assert_verdict(box, "x=1", "[ $x = 1 ]", NULL, SB_FAULT);
}
END_TEST

static void assert_refused(const struct sb_language *language, const char *message) {
    struct sb_error error;
    ck_assert_ptr_null(sb_runner_new(&(struct sb_options){language, NULL, ASSAY_PROGRAM}, &error));
    assert_contains(error.message, message);
}

START_TEST(a_missing_toolchain_is_a_clear_error) {
    struct sb_language python = *sb_language_find("Python3");
    python.tool = "no-such-python";
    assert_refused(&python, "python programs need no-such-python, which is not on PATH");
    python.tool = "/bin/false";
    assert_refused(&python, "/bin/false does not work");
    python.tool = "/bin/true";
    assert_refused(&python, "/bin/true is not the tool that this language needs");
    python.tool = "python3";
    python.readable = (const char *[]){"absent", NULL};
    assert_refused(&python, "cannot let programs read absent");
    assert_refused(&(struct sb_language){.name = "bare"}, "a language needs");
    ck_assert_ptr_null(sb_language_find("pyth"));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_language_gives_each_verdict, 0, G_N_ELEMENTS(dialects));
    tcase_add_test(tests, cpp_has_its_whole_library_and_traps_a_missing_return);
    tcase_add_test(tests, late_and_skipped_failures_count);
    tcase_add_test(tests, a_row_can_be_added);
    tcase_add_test(tests, a_missing_toolchain_is_a_clear_error);
}
