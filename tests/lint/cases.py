"""Rejects C tests that could leave cases out in silence.

usage: cases.py FOLDER

A loop that indexes a table must take its bound from the table, so that a row added later is run.
add_tests() must add every test: one that cannot run calls skip_test(), which reports it.
"""

import re
import sys
from pathlib import Path

NOT_CODE = re.compile(r"""/\*.*?\*/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""", re.S)
TABLE = re.compile(r"(\w+)\[\](?:\[\w*\])* = ")
LOOP_TEST = re.compile(r"tcase_add_loop_test\(\s*\w+,\s*(\w+),([^;]*)\);")
LOOP = re.compile(r"for \((?:\w+ )+(\w+) = \d+[^;]*; (?:[^;]*&& )?\1 <=? (\d+)(?: &&[^;]*)?;")


def blanked(text):
    """The text at the same positions, without its comments and strings."""
    return NOT_CODE.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), text)


def statement_at(code, start):
    """The statement that starts there, such as a loop with its body."""
    depth = 0
    for at in range(start, len(code)):
        depth += (code[at] in "({") - (code[at] in ")}")
        if depth == 0 and code[at] in ";}":
            return code[start : at + 1]
    return code[start:]


def indexed_tables(code, body, index):
    """The tables of the file whose row the body picks by that variable. One that it picks by a
    remainder of the table's own size is in bounds and in use whatever the loop's bound."""
    tables = set(TABLE.findall(code))
    uses = re.findall(rf"(\w+)\[([^\[\]]*\b{index}\b[^\[\]]*)\]", body)
    return {name for name, place in uses if name in tables and f"({name})" not in place}


def faults_in(code):
    for found in LOOP_TEST.finditer(code):
        test = re.search(rf"START_TEST\({found[1]}\).*?END_TEST", code, re.S)
        tables = indexed_tables(code, test[0] if test else "", "_i")
        if tables and not any(f"({name})" in found[2] for name in tables):
            yield found.start(), f"{found[1]} must take its bound from {min(tables)}"
    for found in LOOP.finditer(code):
        if tables := indexed_tables(code, statement_at(code, found.start()), found[1]):
            yield found.start(), f"the bound {found[2]} must come from {min(tables)}"
    if adding := re.search(r"^void add_tests\(.*?^}", code, re.S | re.M):
        for found in re.finditer(r"\b(if|ifdef|ifndef|return)\b|\?", adding[0]):
            yield adding.start() + found.start(), "add every test, and let it call skip_test()"


def faults(folder):
    for path in sorted(folder.rglob("test_*.c")):
        code = blanked(path.read_text())
        for at, fault in faults_in(code):
            yield f"{path}:{code.count(chr(10), 0, at) + 1}: {fault}"


if __name__ == "__main__":
    found = list(faults(Path(sys.argv[1])))
    print(*found, sep="\n", end="\n" if found else "", file=sys.stderr)
    sys.exit(bool(found))
