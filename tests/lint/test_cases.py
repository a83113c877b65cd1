"""The lint that keeps tests from leaving cases out."""

import subprocess
import sys
from pathlib import Path

import pytest

SUITE = """static const int rows[] = {1, 2};
START_TEST(each) {
    BODY
}
END_TEST

void add_tests(TCase *tests) {
    ADDING
}
"""
FLAGS = "tcase_add_loop_test(tests, each, 0, 2);"
DERIVED = "tcase_add_loop_test(tests, each, 0, 2 * G_N_ELEMENTS(rows));"


@pytest.mark.parametrize(
    ("body", "adding", "message"),
    [
        ("use(rows[_i / 2]);", DERIVED, None),
        ('use(_i ? "rows[_i]" : 0);', FLAGS, None),
        ("for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) use(rows[i]);", FLAGS, None),
        ("use(rows[_i]);", FLAGS, "test_a.c:8: each must take its bound from rows"),
        ("int own[] = {1}; use(own[_i]);", DERIVED, "each must take its bound from own"),
        ("for (int i = 0; i < 2; i++) { use(i); use(rows[i]); }", FLAGS, "test_a.c:3: the bound 2"),
        ("", f"if (has_data()) {FLAGS}", "test_a.c:8: add every test"),
    ],
)
def test_bounds_and_conditions(tmp_path, body, adding, message):
    (tmp_path / "test_a.c").write_text(SUITE.replace("BODY", body).replace("ADDING", adding))
    command = [sys.executable, Path(__file__).with_name("cases.py"), tmp_path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == bool(message) and (message or "") in done.stderr
