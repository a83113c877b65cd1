"""Runs the examples in README.md and docs/.

A page's `sh` blocks run in order in one shell, in a folder that holds a copy of tasks/. `bash`
blocks need a server, a cluster or the reader's files, and are not run. A `python` or `c` block
that a `text` block follows is a program, and that is what it prints.
"""

import itertools
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from pages import FENCED, blocks, script

SOURCE = Path(__file__).resolve().parents[1]
PAGES = [*SOURCE.glob("README.md"), *sorted(SOURCE.glob("docs/*.md"))]


def programs(language):
    return [
        pytest.param(block.text, after.text, id=block.place)
        for page in PAGES
        for block, after in itertools.pairwise(blocks(page))
        if block.language == language and after.language == "text"
    ]


@pytest.mark.parametrize("page", list(filter(script, PAGES)), ids=lambda page: page.name)
def test_commands_succeed(page, build, run, tmp_path):
    folder = tmp_path / "work"
    shutil.copytree(SOURCE / "tasks", folder / "tasks")
    (tmp_path / "page.sh").write_text(script(page))
    env = {"PATH": f"{build}{os.pathsep}{os.environ['PATH']}", "XDG_CACHE_HOME": tmp_path / "cache"}
    printed = run("sh", "-e", tmp_path / "page.sh", cwd=folder, env=env)
    if page.name == "tutorial.md":  # its text speaks of the figures that it shows
        shown = "".join(block.text for block in blocks(page) if block.language == "text")
        lines = [line for line in shown.splitlines() if line.strip() not in ("", "...")]
        assert [line for line in lines if line not in printed] == []


@pytest.mark.parametrize(("program", "output"), programs("python"))
def test_python_prints_what_is_shown(program, output, run, tmp_path):
    assert run(sys.executable, "-c", program, cwd=tmp_path) == output


@pytest.mark.parametrize(("program", "output"), programs("c"))
def test_c_prints_what_is_shown(program, output, build, run, tmp_path):
    (tmp_path / "example.c").write_text(program)
    library = build / "textmetrics/package"
    flags = ["-Wall", "-Werror", f"-I{SOURCE}/textmetrics/include", f"-L{library}"]
    run("cc", *flags, "example.c", "-ltextmetrics", "-o", "example", cwd=tmp_path)
    assert run(tmp_path / "example", env={"LD_LIBRARY_PATH": library}) == output


def prose(page):
    return FENCED.sub("", page.read_text())


def anchors(page):
    """GitHub's: a heading in lower case, without punctuation, and with hyphens for spaces."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", [*PAGES, *SOURCE.glob("CHANGELOG.md")], ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    links = re.findall(r"\]\(([^):]+)\)", prose(page))
    assert [link for link in links if not leads_somewhere(page, link)] == []
