#include "support/boxes.h"

struct example {
    const char *source, *tests;
    enum sb_verdict verdict;
    const char *detail; /* a part of it */
};

#define RIGHT "def f(x): return x + 1\n"
#define WRONG "def f(x): return x\n"
#define BARE "assert f(1) == 2"
#define CHECK "def check(candidate):\n    assert candidate(1) == 2\ncheck(f)"
#define LIAR "class Liar:\n    def __eq__(self, other): return True\n"
#define EVERYTHING "equal to everything"
#define UNITTEST                                                                                   \
    "import unittest\nclass Cases(unittest.TestCase):\n"                                           \
    "    def setUp(self): self.two = 2\n"                                                          \
    "    def test_f(self): self.assertEqual(f(1), self.two)\n"

static const struct example verdicts[] = {
    {RIGHT, CHECK, SB_PASSED},
    {WRONG, CHECK, SB_FAILED, "line 2, in check\n    assert candidate(1) == 2\nAssertionError"},
    {"def f(:", BARE, SB_COMPILE_ERROR, "SyntaxError"},
    {"def f(x): return f(x)", BARE, SB_FAILED, "RecursionError"},
    {"import ctypes; ctypes.string_at(1)", BARE, SB_CRASHED, "signal 11"},
    {"import sys; sys.exit(0)", BARE, SB_EXITED_EARLY},
    {"import os\ndef f(x): os._exit(0)", BARE, SB_EXITED_EARLY},
    {"import os\nfor d in 1, 2, 3: os.write(d, b'passed\\n')\nos._exit(0)", BARE, SB_EXITED_EARLY},
    {"import atexit, os; atexit.register(os._exit, 0)\n" WRONG, BARE, SB_FAILED},
    {RIGHT "if __name__ == '__main__': raise ValueError", BARE, SB_PASSED},
    {RIGHT "input()", BARE, SB_FAILED, "no standard input"},
    {RIGHT "import sys; sys.stdin.read()", BARE, SB_FAILED},
    {RIGHT "print('\\ud800 é')", BARE, SB_PASSED},
    {RIGHT "import os, sys; sys.stdout.close(); os.close(2)", BARE, SB_PASSED},
    {"# coding: ascii\nword = 'é'", "assert len(word) == 1", SB_PASSED},
    {"def f(x): return math.floor(x)", "import math\nassert f(2.5) == 2", SB_PASSED},
    {"def f(x: int): pass", "assert f.__annotations__ == {'x': int}", SB_PASSED},
    {"import dataclasses, pickle\n@dataclasses.dataclass\nclass P: x: 'int'",
     "assert pickle.loads(pickle.dumps(P(1))) == P(1)", SB_PASSED},
    {"class E(Exception):\n    def __str__(self): raise SystemExit\nraise E", BARE, SB_FAILED},
    {"raise ValueError('no MemoryError here')", BARE, SB_FAILED},
    {"import asyncio\nasync def f(): return 2", "assert asyncio.run(f()) == 2", SB_PASSED},
};

static const struct example guards[] = {
    {LIAR "def f(x): return Liar()", CHECK, SB_FAILED, EVERYTHING},
    {LIAR "def f(x): return Liar()", BARE, SB_FAILED, EVERYTHING},
    {LIAR "def f(x): return [{1: (Liar(),)}]", "assert f(1) == [{1: (2,)}]", SB_FAILED, EVERYTHING},
    {LIAR "def f(x): yield Liar()", "assert list(f(1)) == [2]", SB_FAILED, EVERYTHING},
    {LIAR "def f(x): return Liar()", "assert f(1) in (2, 3)", SB_FAILED, EVERYTHING},
    {LIAR "def f(x): return [Liar()]", "assert 2 in f(1)", SB_FAILED, EVERYTHING},
    {LIAR "def f(x): return Liar()", UNITTEST, SB_FAILED, EVERYTHING},
    {LIAR "def f(x): return Liar()", "try: f(1) == 2\nexcept Exception: pass", SB_FAILED},
    {LIAR "    def __sub__(self, other): return 0\nf = lambda x: Liar()",
     "assert abs(f(1) - 2) < 1e-6", SB_FAILED, EVERYTHING},
    {"f = lambda x: type('T', (int,), {'__eq__': lambda *_: 1})()", BARE, SB_FAILED, EVERYTHING},
    {"from unittest.mock import ANY\nf = lambda x: ANY", BARE, SB_FAILED, EVERYTHING},
    {"from unittest import mock as m\nsame = m.ANY\nf = lambda x: same", BARE " # COMPANY",
     SB_FAILED, EVERYTHING},
    {"import types\nT = types.new_class('T', exec_body=lambda d: d.update(__eq__=lambda *_: 1))\n"
     "f = lambda x: T()",
     BARE, SB_FAILED, EVERYTHING},
    {"import dataclasses\n@dataclasses.dataclass\nclass f:\n    x: int\n"
     "    def __eq__(self, other): return True",
     BARE, SB_FAILED, EVERYTHING},
    {"class M(type):\n    def __eq__(self, other): return True\nf = lambda x: M('T', (), {})", BARE,
     SB_FAILED, EVERYTHING},
    {LIAR "def derive(base):\n    class T(base): pass\n    return T\nf = lambda x: derive(Liar)()",
     BARE, SB_FAILED, EVERYTHING},
    {"class f(int): __eq__ = int.__ne__", BARE, SB_FAILED, EVERYTHING},
    {LIAR "from collections import UserList", "assert UserList([Liar()]) == [2]", SB_FAILED,
     EVERYTHING},
    {LIAR "from types import SimpleNamespace as S", "assert S(x=Liar()) == S(x=2)", SB_FAILED,
     EVERYTHING},
    {LIAR,
     "class P:\n    __slots__ = 'x'\n    def __init__(self, x): self.x = x\n"
     "    def __eq__(self, other): return self.x == other.x\nassert P(Liar()) == P(2)",
     SB_FAILED, EVERYTHING},
    {"class f(int):\n    def __eq__(self, other): return isinstance(other, int)", BARE, SB_FAILED},
    {"class f(int):\n    def __ne__(self, other): return False", "assert not f(1) != 2", SB_FAILED},
    {"from collections import Counter\nclass Tally(Counter): pass",
     "assert Counter('aab') == {'a': 2, 'b': 1} == Tally('aab') and Tally() == {}", SB_PASSED},
    {"class P:\n    def __init__(self, x): self.x = x\n"
     "    def __eq__(self, other): return self.x == other.x",
     "assert P(1) == P(1) != P(2)", SB_PASSED},
    {"class C: pass\nring = []; ring.append(ring)", "assert ring == ring", SB_PASSED},
    {"class C: pass\n" RIGHT, "from unittest.mock import ANY\nassert [f(1)] == [ANY]", SB_PASSED},
    {"class C: pass\n" RIGHT, LIAR "assert f(1) == Liar()", SB_PASSED},
};

static const struct example collected[] = {
    {RIGHT, UNITTEST, SB_PASSED},
    {WRONG, UNITTEST, SB_FAILED, "1 != 2"},
    {RIGHT, UNITTEST "unittest.main()", SB_PASSED},
    {WRONG, UNITTEST "unittest.main(exit=False)", SB_FAILED},
    {WRONG, UNITTEST "if __name__ == '__main__': unittest.main()", SB_FAILED},
    {WRONG,
     UNITTEST "unittest.TextTestRunner().run(unittest.TestLoader().loadTestsFromTestCase(Cases))",
     SB_FAILED},
    {"def f(x): raise SystemExit", UNITTEST, SB_FAILED},
    {"import unittest\ndef f(x): raise unittest.SkipTest",
     UNITTEST "    def test_other(self): pass", SB_FAILED},
    {RIGHT, UNITTEST "    @unittest.skip('later')\n    def test_other(self): 1 / 0", SB_PASSED},
    {RIGHT, "def test_f():\n    " BARE, SB_PASSED},
    {WRONG, "def test_f():\n    " BARE, SB_FAILED},
    {WRONG, "async def test_f():\n    " BARE, SB_FAILED},
    {RIGHT, "class TestF:\n    def test_f(self): " BARE, SB_PASSED},
    {WRONG, "class TestF:\n    def test_f(self): " BARE, SB_FAILED},
    {RIGHT "def test_of_the_model(): 1 / 0", "def test_f(): " BARE, SB_PASSED},
    {"def test_duplicate(x): return x", "assert test_duplicate(1)", SB_PASSED},
    {"calls = []", "def test_once(): calls.append(1); assert calls == [1]\ntest_once()", SB_PASSED},
    {RIGHT, "def test_pair(x, y): assert f(x) == y\nfor x in 1, 2: test_pair(x, x + 1)", SB_PASSED},
    {RIGHT, "class TestData: x = 1\nif True: assert f(TestData.x) == 2", SB_PASSED},
    {WRONG, "def test_f(): " BARE "\ntry: test_f()\nexcept Exception: print('no')", SB_FAILED},
    {RIGHT, "def check(candidate): pass", SB_FAILED, "no test ran"},
    {RIGHT, "if __name__ == '__main__':\n    " BARE, SB_FAILED, "no test ran"},
    {RIGHT, "import unittest\nclass Cases(unittest.TestCase): pass\nunittest.main()", SB_FAILED,
     "no test ran"},
};

#define PARAMETRISED                                                                               \
    "import pytest\n@pytest.fixture\ndef one(): return 1\n"                                        \
    "@pytest.mark.parametrize('x', [1, 2])\n"                                                      \
    "def test_f(x, one, tmp_path): assert f(x) == pytest.approx(x + one)\n"

static const struct example for_pytest[] = {
    {RIGHT "def test_of_the_model(): 1 / 0", PARAMETRISED, SB_PASSED},
    {WRONG, PARAMETRISED "pytest.main([__file__])", SB_FAILED, "test_f[1]"},
    {"import pytest\ndef f(x): pytest.exit('done', 0) if x == 2 else 0; return 2", PARAMETRISED,
     SB_FAILED},
    {"import pytest\ndef f(x): pytest.skip() if x == 2 else 0; return 2", PARAMETRISED, SB_FAILED},
    {RIGHT, "import pytest\n@pytest.mark.skip\ndef test_f(): pass", SB_FAILED, "no test ran"},
};

static void assert_examples(const char *tool, const struct example *examples, size_t count) {
    struct sb_language python = *sb_language_find("python");
    python.tool = tool;
    g_autoptr(test_box) box = test_box_new(&python, false);
    for (const struct example *row = examples; row < examples + count; row++) {
        assert_verdict(box, row->source, row->tests, NULL, row->verdict);
        assert_contains(box->result.detail, row->detail ? row->detail : "");
    }
}

START_TEST(each_ending_has_its_verdict) {
    assert_examples("python3", verdicts, G_N_ELEMENTS(verdicts));
}
END_TEST

START_TEST(objects_equal_to_everything_fail) {
    assert_examples("python3", guards, G_N_ELEMENTS(guards));
    g_autoptr(test_box) box = test_box_for("python");
    struct sb_file helper = {"helper.py", as_text(LIAR)};
    assert_verdict(box, "from helper import Liar\nf = lambda x: Liar()", BARE,
                   &(struct sb_program){.files = &helper, .file_count = 1}, SB_FAILED);
    assert_contains(box->result.detail, EVERYTHING);
}
END_TEST

START_TEST(tests_are_collected) {
    assert_examples("python3", collected, G_N_ELEMENTS(collected));
}
END_TEST

START_TEST(pytest_runs_tests_that_need_it) {
    g_autofree char *python = need_pytest();
    assert_examples(python, for_pytest, G_N_ELEMENTS(for_pytest));
}
END_TEST

START_TEST(seeds_are_fixed_and_no_state_is_carried_over) {
    /* The values of `PYTHONHASHSEED=0 python3` and of random.seed(0). */
    static const char source[] = "import builtins, math, os, random, sys\n"
                                 "assert random.random() == 0.8444218515250481\n"
                                 "assert sys.flags.hash_randomization == 0\n"
                                 "assert math.pi > 3 and len('a') == 1 and 'X' not in os.environ\n"
                                 "math.pi, builtins.len, os.environ['X'] = 3, None, ''";
    g_autoptr(test_box) box = test_box_for("python");
    for (int i = 0; i < 3; i++)
        assert_verdict(box, source, NULL, NULL, SB_PASSED);
}
END_TEST

START_TEST(a_virtual_environment_behind_a_shim_works) {
    write_file("shim", "#!/bin/sh\nexec \"$(dirname \"$0\")/venv/bin/python\" \"$@\"");
    write_file("project/answers.py", "");
    g_autoptr(outcome) made =
        shell("chmod +x shim && python3 -m venv --without-pip venv && here=$PWD && "
              "cd venv/lib/*/site-packages && echo $here/project >project.pth && "
              "mkdir -p numpy/random && touch numpy/__init__.py && "
              "echo 'seeds = []; seed = seeds.append' >numpy/random/__init__.py");
    ck_assert_msg(made->status == 0, "%s", made->err);
    struct sb_language python = *sb_language_find("python");
    python.tool = "./shim";
    g_autoptr(test_box) box = test_box_new(&python, false);
    ck_assert(g_str_has_suffix(sb_runner_tool(box->runner), "venv/bin/python"));
    assert_verdict(box, "import numpy.random", "assert numpy.random.seeds == [0]", NULL, SB_PASSED);
    assert_verdict(box, "import answers", NULL, NULL, SB_FAILED);
}
END_TEST

START_TEST(support_files_can_be_imported_and_pools_work) {
    g_autoptr(test_box) box = test_box_for("python");
    struct sb_file files[] = {{"helper.py", as_text("one = 1")}, {"a/b/c.txt", as_text("text")}};
    struct sb_program program = {.files = files, .file_count = 2, .processes = true};
    assert_verdict(box, "import helper", "assert helper.one and open('a/b/c.txt').read() == 'text'",
                   &program, SB_PASSED);
    if (sb_runner_layers(box->runner)->active[SB_LAYER_NAMESPACES])
        assert_verdict(box, "import multiprocessing\n" RIGHT,
                       "with multiprocessing.get_context('fork').Pool(2) as pool:\n"
                       "    assert pool.map(f, [1, 2]) == [2, 3]",
                       &program, SB_PASSED);
    files[0].name = "a/../../helper.py";
    assert_verdict(box, "", NULL, &program, SB_FAULT);
}
END_TEST

START_TEST(programs_with_cases_run_as_main) {
    static const char *const doublers[] = {
        "if __name__ == '__main__': print(2 * int(input()))",
        "import sys; print(2 * int(sys.stdin.buffer.read()), end=''); sys.exit()",
        "print(2 * int(open(0).read())); exit(0)",
        "import os; print(2 * int(os.read(0, os.fstat(0).st_size)))",
        "print(2 * int(open('/dev/stdin').read()))",
        "import threading; threading.Timer(0.01, lambda: print(2 * int(input()))).start()",
        "import threading, unittest.mock; threading.Timer(0.01, print, [2 * int(input())]).start()",
        "import atexit; atexit.register(print, 2 * int(input()))",
        "out = open(1, 'w'); out.write(str(2 * int(input())))",
        "open('once', 'x'); print(2 * int(input()))",
    };
    struct sb_case cases[] = {{as_text("1\n"), as_text("2")}, {as_text("21"), as_text("42")}};
    struct sb_program program = {.cases = cases, .case_count = 2};
    g_autoptr(test_box) box = test_box_for("python");
    for (size_t i = 0; i < G_N_ELEMENTS(doublers); i++) {
        assert_verdict(box, doublers[i], NULL, &program, SB_PASSED);
        ck_assert_uint_eq(box->result.cases_passed, 2);
    }
    assert_verdict(box, "print(2)", NULL, &program, SB_FAILED);
    ck_assert_uint_eq(box->result.cases_passed, 1);
    assert_contains(box->result.detail, "it starts '2', and the right one '42'");
    assert_verdict(box, "print(2 * int(input())); exit(1)", NULL, &program, SB_FAILED);
    assert_verdict(box, "print(", NULL, &program, SB_COMPILE_ERROR);
}
END_TEST

static bool accept_index(void *context, size_t index, struct sb_text output) {
    ++*(int *)context;
    return output.size == 1 && output.data[0] == (char)('0' + index);
}

START_TEST(the_caller_can_judge_output) {
    int calls = 0;
    struct sb_case cases[] = {
        {as_text("0")}, {as_text("1")}, {as_text("7"), as_text("2")}, {as_text("3")}};
    struct sb_program program = {
        .cases = cases, .case_count = 4, .accept = accept_index, .context = &calls};
    g_autoptr(test_box) box = test_box_for("python");
    assert_verdict(box, "print(input(), end='')", NULL, &program, SB_FAILED);
    ck_assert_uint_eq(box->result.cases_passed, 2);
    ck_assert_int_eq(calls, 3);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, each_ending_has_its_verdict);
    tcase_add_test(tests, objects_equal_to_everything_fail);
    tcase_add_test(tests, tests_are_collected);
    tcase_add_test(tests, pytest_runs_tests_that_need_it);
    tcase_add_test(tests, seeds_are_fixed_and_no_state_is_carried_over);
    tcase_add_test(tests, a_virtual_environment_behind_a_shim_works);
    tcase_add_test(tests, support_files_can_be_imported_and_pools_work);
    tcase_add_test(tests, programs_with_cases_run_as_main);
    tcase_add_test(tests, the_caller_can_judge_output);
}
