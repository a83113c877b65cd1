"""Runs tests that do not run by themselves: those written for unittest or pytest."""

from __future__ import annotations

import ast
import re
import sys
from types import CodeType, CoroutineType, FunctionType, TracebackType
from typing import Any

from assay_program import SOURCE

DECLARATIONS = ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom
PYTEST_SIGNS = re.compile(
    r"(import|from) pytest|def (setup|teardown)_(method|function|class|module)"
)


class NoTests(Exception):
    pass


def is_main_guard(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and "'__name__'" in ast.dump(statement.test)


def checks_something(statement: ast.stmt) -> bool:
    """Whether a top-level statement could be a test that runs by itself."""
    if isinstance(statement, (*DECLARATIONS, ast.Assign, ast.AnnAssign, ast.Pass)):
        return False
    if isinstance(statement, ast.Expr):
        return isinstance(statement.value, ast.Call) and not is_framework_main(statement)
    return not is_main_guard(statement)


def is_framework_main(statement: ast.stmt) -> bool:
    return any(
        isinstance(node, ast.Attribute)
        and node.attr == "main"
        and getattr(node.value, "id", "") in ("unittest", "pytest")
        for node in ast.walk(statement)
    )


def disarm_framework_mains(text: str) -> None:
    """Their main functions would look for tests in __main__, find none, and exit."""
    for name in "unittest", "pytest":
        if f"{name}.main(" in text:
            vars(__import__(name))["main"] = lambda *_, **__: 0


def is_test_case(value: object) -> bool:
    unittest = sys.modules.get("unittest")
    return bool(unittest and isinstance(value, type) and issubclass(value, unittest.TestCase))


def test_methods(kind: type) -> list[str]:
    return [name for name in dir(kind) if name.startswith("test") and callable(getattr(kind, name))]


def is_test(name: str, value: object) -> bool:
    if not isinstance(value, type):
        return name.startswith("test") and callable(value)
    named = name.startswith("Test") or is_test_case(value)
    return named and bool(test_methods(value) or hasattr(value, "runTest"))


def collect(tree: ast.Module, namespace: dict[str, Any], before: dict[str, Any]) -> dict[str, Any]:
    """The tests that the task defined, less those that it called at its top level and the helpers
    that only have a test's name."""
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    called = {
        getattr(statement.value.func, "id", None)
        for statement in tree.body
        if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call)
    }
    return {
        name: value
        for name, value in namespace.items()
        if before.get(name) is not value
        and is_test(name, value)
        and not (name in called or (name in used and takes_arguments(value)))
    }


def takes_arguments(test: object, bound: int = 0) -> bool:
    if isinstance(test, type):
        methods = (getattr(test, name) for name in test_methods(test))
        return not is_test_case(test) and any(takes_arguments(method, 1) for method in methods)
    if not isinstance(test, FunctionType) or hasattr(test, "patchings"):
        return False
    return test.__code__.co_argcount - len(test.__defaults__ or ()) > bound


def call(test: Any) -> None:
    result = test()
    if isinstance(result, CoroutineType):
        __import__("asyncio").run(result)


def raised_in_program(entry: TracebackType | None) -> bool:
    """Tests may skip themselves; the program may not skip them."""
    while entry and entry.tb_frame.f_code.co_filename != SOURCE:
        entry = entry.tb_next
    return entry is not None


def run_test_cases(cases: list[Any]) -> int:
    unittest = sys.modules["unittest"]
    result = unittest.TestResult()
    result.failfast = True
    skip = result.addSkip
    result.addSkip = lambda test, reason: (
        result.addError(test, sys.exc_info())
        if raised_in_program(sys.exc_info()[2])
        else skip(test, reason)
    )
    suite = unittest.TestSuite(map(unittest.defaultTestLoader.loadTestsFromTestCase, cases))
    suite.run(result)
    for test, trace in result.errors + result.failures:
        raise AssertionError(f"{test}\n{trace[-800:].rstrip()}")
    if not result.wasSuccessful():
        raise AssertionError("a test passed that was expected to fail")
    return max(int(result.testsRun) - len(result.skipped), 0)


def run_plainly(tests: dict[str, Any]) -> int:
    """Runs tests without pytest, which takes a hundred times longer to start than a sample."""
    cases = [test for test in tests.values() if is_test_case(test)]
    count = run_test_cases(cases) if cases else 0
    for test in tests.values():
        if not isinstance(test, type):
            call(test)
            count += 1
        elif test not in cases:
            for name in test_methods(test):
                call(getattr(test(), name))
                count += 1
    return count


class Tally:
    """A pytest plugin."""

    def __init__(self) -> None:
        self.passed = 0
        self.failures: list[str] = []

    def pytest_runtest_logreport(self, report: Any) -> None:
        self.passed += report.when == "call" and report.passed
        self.pytest_collectreport(report)

    def pytest_runtest_makereport(self, item: Any, call: Any) -> None:
        raised = call.excinfo
        if raised and not isinstance(raised.value, Exception) and raised_in_program(raised.tb):
            self.failures.append(f"{item.nodeid}: the program raised {raised.typename}")

    def pytest_keyboard_interrupt(self) -> None:
        self.failures.append("pytest was stopped")

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self.failures.append(f"{report.nodeid}\n{report.longreprtext[-800:]}")


def run_with_pytest(tests: dict[str, Any], namespace: dict[str, Any]) -> int:
    """pytest wants a file, so it gets one that takes over the tests and their fixtures."""
    pytest_main = __import__("_pytest.config", fromlist=["main"]).main
    hidden = {name for name, value in namespace.items() if name.lower().startswith("test")}
    visible = {
        name: value
        for name, value in namespace.items()
        if name in tests or not (name in hidden or name.startswith("__") or is_test_case(value))
    }
    namespace["_assay_visible_"] = visible
    path = f"{sys.path[0]}/assay_tests.py"
    with open(path, "w", encoding="utf-8") as file:
        file.write("import program\nglobals().update(program._assay_visible_)\n")
    tally = Tally()
    options = (
        "-x -q --tb=native --assert=plain --capture=sys -p no:cacheprovider -p no:faulthandler"
    )
    status = pytest_main([*options.split(), f"--confcutdir={sys.path[0]}", path], [tally])
    if tally.failures or status not in (0, 5):  # 5: nothing was collected
        raise AssertionError("\n".join(tally.failures) or f"pytest ended with {status!r}")
    return tally.passed


def run(code: CodeType, text: str, namespace: dict[str, Any]) -> None:
    tree = ast.parse(text)
    before = dict(namespace)
    disarm_framework_mains(text)
    exec(code, namespace)
    tests = collect(tree, namespace, before)
    if tests and (PYTEST_SIGNS.search(text) or any(map(takes_arguments, tests.values()))):
        count = run_with_pytest(tests, namespace)
    else:
        count = run_plainly(tests)
    if count == 0 and (tests or not any(map(checks_something, tree.body))):
        raise NoTests("no test ran: call the tests at the top level, or name them test_*")
