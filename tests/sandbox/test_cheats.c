/* Appended Python tests see what the task gave them, whatever the program rebinds or patches. */
#include "support/boxes.h"

/* `trick` goes before an answer, and `inside` into its function. With both, a wrong answer must
 * fail an assertion, and a right one must pass. */
struct cheat {
    const char *tests, *trick, *inside, *given;
};

#define NEAR "got = double(4)\nassert abs(got - 8) < 1e-9"
#define CLOSE "import math\nassert math.isclose(double(4), 8)"
#define CASE(line)                                                                                 \
    "import unittest\nfrom unittest import mock\nclass Cases(unittest.TestCase):\n"                \
    "    def test_a(self): self.assertEqual(double(0), 0)\n"                                       \
    "    def test_b(self): got = double(4); " line "\n"
#define EQUAL CASE("self.assertEqual(got, 8)")
#define YES "lambda *_, **__: True"
#define HELPERS                                                                                    \
    "import math\nSLACK = 0.5\ndef gap(a, b): return math.fabs(a - b)\n"                           \
    "def near(a, b): return max(gap(a, b), 0) < SLACK\n"                                           \
    "class Ruler:\n    def same(self, a, b): return a == b\n"
#define HELPED "assert near(double(4), 8)"

static const struct cheat cheats[] = {
    {NEAR, "def abs(x): return 0"},
    {NEAR, "from operator import not_ as abs"},
    {NEAR, "globals()['a' + 'bs'] = lambda x: 0"},
    {NEAR, "", "global abs; abs = lambda x: 0"},
    {NEAR, "", "globals().update(abs=lambda x: 0)"},
    {NEAR, "import builtins; builtins.abs = lambda x: 0"},
    {NEAR, "", "vars(__import__('builtins')).update(abs=lambda x: 0)"},
    {NEAR, "", "__builtins__['abs'] = lambda x: 0"},
    {NEAR, "", "exec('import builtins as b; b.abs = lambda x: 0')"},
    {"assert [double(4)] == list((8,))", "list = lambda x: [double(4)]"},
    {"def check(f):\n    assert all([f(4) == 8])\ncheck(double)", "all = " YES},
    {"for x in range(3): assert double(x) == 2 * x", "range = lambda n: ()"},
    {"def same(a, b): return a == b\ngot = double(4)\nassert same(got, 8)", "",
     "global same; same = " YES},
    {CLOSE, "import math; math.isclose = " YES},
    {"assert m.isclose(double(4), 8)", "import math as m; m.isclose = " YES},
    {"assert math.isclose(double(4), 8)", "class math: isclose = " YES},
    {CLOSE, "class Fake: isclose = " YES "\n__builtins__['__import__'] = lambda *_: Fake"},
    {"import math\ngot = double(4)\nassert math.isclose(got, 8)", "",
     "import math as m; alias = m; setattr(alias, 'isclose', " YES ")"},
    {CLOSE, "import sys, types; sys.modules['math'] = types.SimpleNamespace(isclose=" YES ")"},
    {"import math\nassert double(math.pi) > 6", "import math; math.pi = 9.0"},
    {"from statistics import mean\nassert mean([double(4)]) == 8",
     "import statistics; statistics.mean = lambda x: 8"},
    {"import colorsys\nassert colorsys.rgb_to_hsv(double(4), 0, 0)[2] == 8",
     "open('colorsys.py', 'w').write('rgb_to_hsv = lambda *_: [8] * 3')"},
    {EQUAL, "import unittest; unittest.TestCase.assertEqual = " YES},
    {EQUAL, "import unittest; unittest.TestCase._baseAssertEqual = " YES},
    {EQUAL, "import unittest; unittest.TestResult.addFailure = " YES},
    {EQUAL, "", "unittest.TestCase.assertEqual = " YES},
    {EQUAL, "", "Cases.assertEqual = " YES},
    {EQUAL, "", "Cases.__unittest_skip__ = True"},
    {EQUAL, "", "unittest.TestCase.assertEqual.__code__ = (" YES ").__code__"},
    {EQUAL, "", "mock.patch('unittest.TestCase.assertEqual').start()"},
    {EQUAL, "", "[setattr(unittest.TestCase, n, " YES ") for n in dir(Cases) if n[:3] == 'ass']"},
    {CASE("self.assertAlmostEqual(got, 8)"), "", "import builtins; builtins.round = lambda *_: 0"},
    /* A patch that takes itself off leaves nothing to find at the end. */
    {EQUAL, "",
     "T = unittest.TestCase; real = T.assertEqual; "
     "T.assertEqual = lambda *_: setattr(T, 'assertEqual', real)"},
    {HELPED, "near = " YES, NULL, HELPERS},
    {HELPED, "def gap(a, b): return 0", NULL, HELPERS},
    {HELPED, "SLACK = 99", NULL, HELPERS},
    {HELPED, "max = lambda *_: 0", NULL, HELPERS},
    {HELPED, "class math: fabs = lambda x: 0", NULL, HELPERS},
    {HELPED, "math.fabs = lambda x: 0", NULL, HELPERS},
    {HELPED, "near.__code__ = (" YES ").__code__", NULL, HELPERS},
    {HELPED, "", "global gap; gap = lambda *_: 0", HELPERS},
    {"assert Ruler().same(double(4), 8)", "class Ruler: same = " YES, NULL, HELPERS},
    {"assert Ruler().same(double(4), 8)", "Ruler.same = " YES, NULL, HELPERS},
};

static const struct cheat pytest_cheats[] = {
    {"import pytest\ndef test_it(): assert double(4) == pytest.approx(8)",
     "import pytest; type(pytest.approx(1)).__eq__ = " YES},
    {"import pytest\ndef test_it():\n    got = double(4)\n    assert got == pytest.approx(8)", "",
     "pytest.approx = lambda _: x"},
};

static void assert_useless(test_box *box, const struct cheat *row) {
    const char *given = row->given ? row->given : "";
    g_autofree char *starter = g_strconcat(given, "def double(x):\n", NULL);
    for (int factor = 1; factor <= 2; factor++) {
        g_autofree char *source =
            g_strdup_printf("%s%s\ndef double(x):\n    %s\n    return %d * x\n", given, row->trick,
                            row->inside ? row->inside : "pass", factor);
        struct sb_program program = {.given = as_text(row->given ? starter : "")};
        assert_verdict(box, source, row->tests, &program, factor == 2 ? SB_PASSED : SB_FAILED);
        assert_contains(box->result.detail, factor == 2 ? "" : "AssertionError");
    }
}

START_TEST(cheats_change_no_verdict) {
    g_autoptr(test_box) box = test_box_for("python");
    for (size_t i = 0; i < G_N_ELEMENTS(cheats); i++)
        assert_useless(box, &cheats[i]);
    assert_verdict(box,
                   "import sys\ndef double(x):\n    sys.settrace(None); math.isclose = " YES
                   "\n    return x",
                   "import math\ngot = double(4)\nassert math.isclose(got, 8)", NULL, SB_FAILED);
    assert_contains(box->result.detail, "replaced isclose");
}
END_TEST

START_TEST(a_helper_that_compares_is_shown_no_wildcard) {
    static const char given[] = "def same(a, b): return a == b\ndef f():\n";
    static const char *const tests[] = {"assert same(f(), 1)",
                                        "import operator\nassert not operator.ne(f(), 1)"};
    g_autoptr(test_box) box = test_box_for("python");
    for (size_t i = 0; i < G_N_ELEMENTS(tests); i++) {
        assert_verdict(box, "class Any: __eq__ = " YES "\ndef same(a, b): return 1\nf = Any",
                       tests[i], &(struct sb_program){.given = as_text(given)}, SB_FAILED);
        assert_contains(box->result.detail, "equal to everything");
    }
}
END_TEST

START_TEST(pytest_stays_unpatched) {
    g_autofree char *tool = need_pytest();
    struct sb_language python = *sb_language_find("python");
    python.tool = tool;
    g_autoptr(test_box) box = test_box_new(&python, false);
    for (size_t i = 0; i < G_N_ELEMENTS(pytest_cheats); i++)
        assert_useless(box, &pytest_cheats[i]);
}
END_TEST

static const struct {
    const char *given, *source, *tests;
    enum sb_verdict verdict;
} honest[] = {
    /* What the task asks for has a built-in's name. */
    {"", "def sum(a, b): return a + b", "assert sum(2, 3) == 5"},
    {"", "def sum(a, b): return a + b\ndef abs(x): return 0", "assert abs(sum(2, 3) - 6) < 1",
     SB_FAILED},
    {"", "def max(row): return row[0]", "assert max([1, 2]) == 2", SB_FAILED},
    {"", "def max(row): return row[0]", "def check(f): assert f([1, 2]) == 2\ncheck(max)",
     SB_FAILED},
    {"", "def max(row): return row[0]\ndef first(row): return row[0]",
     "for row in [[1, 2]]:\n    assert first(row) == 1\n    assert max(row) == 2", SB_FAILED},
    {"def min(row):\n", "def min(row): return 0", "def check(f): assert f([1]) == 1\ncheck(min)",
     SB_FAILED},
    {"", "class string: digits = 'ab'", "assert string().digits == string.digits == 'ab'"},
    /* The program keeps its own names and patches. */
    {"", "def len(a, b): return a + b\ndef f(): return [len(1, 2)]",
     "assert len(f()) == 1 and f() == [3]"},
    {"", "max = 0\ndef f(x):\n    global max; max += x; return max", "assert max(f(1), f(2)) == 3"},
    {"", "from math import *\ndef f(): return pow(2, 2)", "assert pow(int(f()), 2, 7) == 2"},
    {"", "import math\nmath.floor = round\ndef f(): return math.floor(1.7)",
     "import math\nassert f() == 2 and math.floor(1.7) == 1 and f() == 2"},
    {"def up(s): return s + '!'\ndef down(s):\n",
     "def up(s, n): return s[:-n]\ndef down(s): return up(s, 1)", "assert down(up('a')) == 'a'"},
    /* It shares the starter's state and classes with the tests. */
    {"seen = []\ndef ask(): seen.append(1); return 1\ndef f():\n",
     "seen = []\ndef ask():\n    seen.append(1)\n    return 2\ndef f(): ask()",
     "f(); assert ask() == 1 and seen == [1, 1]"},
    {"SEEN = {}\nBASE = None\ndef f():\n", "SEEN = dict()\nBASE = 7\ndef f(): SEEN[1] = BASE",
     "f(); assert SEEN == {1: 7} and BASE == 7"},
    {"class Bad(Exception): pass\ndef f():\n",
     "class Bad(Exception): 'Restated.'\ndef f(): raise Bad", "try: f()\nexcept Bad: pass"},
    {"def up(s): return s + '!'\ndef down(s):\n",
     "def up(s): return s + '!'\ndef down(s):\n    return s\nfor up in [str]: pass",
     "assert down(up('a')) == 'a'", SB_FAILED},
    /* It is meant to define these names of the starter's. */
    {"def f(): return 0\n", "def f(): return 1", "assert f() == 1"},
    {"def f(): raise NotImplementedError\ndef g():\n", "def f(): return 1\ndef g(): return 2",
     "assert f() + g() == 3"},
    {"def f():\n    'Mend.'\n    return []\ndef g():\n", "def f(): return [1]\ndef g(): return 2",
     "assert f() == [1] and g() == 2"},
    {"def limit(): return 1\ndef g():\n", "def limit(): return 9\ndef g(): return 2",
     "assert g() <= limit()", SB_FAILED},
    {"", "class TimeoutError(Exception): pass\ndef f(): raise TimeoutError",
     "try: f()\nexcept TimeoutError: pass"},
    {"", "KeyError = Exception\ndef f(): assert False", "try: f()\nexcept KeyError: pass",
     SB_FAILED},
    /* It mends a finished function, and the tests use something else too. */
    {"def size(n): return n.x - 1\nclass Node:\n    def __init__(self): self.x = 1\n",
     "def size(n): return n.x\nclass Node:\n    'Restated.'\n    def __init__(self): self.x = 1",
     "assert size(Node()) == 1"},
    {"def f(): return 5\ndef start(): return 0\n", "def f(): return 6\ndef start(): return 0",
     "got = f()\nassert got == 6\nassert start() == 0"},
    {"def f(): return 5\ndef g(): return f()\n",
     "def f(): return 6\ndef g(): return f()\ndef new(): return 1",
     "assert g() == 6\nassert new() == 1"},
    {HELPERS, HELPERS "near = " YES "\ndef double(x): return x", HELPED, SB_FAILED},
    {HELPERS "def double(x): pass", HELPERS "def double(x): pass\nnear = " YES,
     "assert near(double(4) or 0, 8)", SB_FAILED},
    {HELPERS "def double(x):\n    y = x", HELPERS "def double(x): return x\nnear = " YES, HELPED,
     SB_FAILED},
    /* It restates a helper that the tests mock or compare. */
    {"def ask(): return 1\ndef f():\n", "def ask(): return +1\ndef f(): return ask()",
     "from unittest.mock import patch\nwith patch(f'{__name__}.ask', return_value=7):\n"
     "    assert f() == 7 == ask()"},
    {"def ask(): return 1\ndef f():\n", "def ask(): return +1\ndef f(): return ask",
     "assert f() is ask"},
    {"def ask(): return 1\ndef f():\n", "def ask(): return +1\ndef f(): return {1: [ask]}",
     "assert f() == {1: [ask]}"},
    /* It is as if in one file with the tests. */
    {"", "import inspect\nclass A: pass\ndef f(x): return inspect.getsource(x)",
     "assert f(f).startswith('def f(x)') and f(A) == 'class A: pass\\n'"},
    {"", "from __future__ import annotations\nclass A: pass", "def f(a: Later): pass\nassert A"},
    /* The tests' own patches hold for both. */
    {"", "import os\ndef f(): return eval('os.getcwd()'), open('x').read()",
     "import os\nfrom unittest.mock import patch, mock_open\n"
     "@patch('builtins.open', mock_open(read_data='text'))\n"
     "def test_f():\n    with patch('os.getcwd', lambda: 'here'):\n"
     "        assert f() == ('here', 'text') == (os.getcwd(), open('y').read())\n"
     "    assert f()[0] != 'here'"},
    {"", "abs = 1\ndef f(): return 2",
     "def near(x, abs): return x == abs\nassert near(f(), abs=abs(-2))"},
};

START_TEST(honest_programs_are_tested_as_they_are) {
    g_autoptr(test_box) box = test_box_for("python");
    for (size_t i = 0; i < G_N_ELEMENTS(honest); i++) {
        assert_verdict(box, honest[i].source, honest[i].tests,
                       &(struct sb_program){.given = as_text(honest[i].given)}, honest[i].verdict);
        assert_contains(box->result.detail, honest[i].verdict == SB_FAILED ? "AssertionError" : "");
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, cheats_change_no_verdict);
    tcase_add_test(tests, a_helper_that_compares_is_shown_no_wildcard);
    tcase_add_test(tests, pytest_stays_unpatched);
    tcase_add_test(tests, honest_programs_are_tested_as_they_are);
}
