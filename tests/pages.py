"""The blocks of code on a page of the manual. `pages.py PAGE` prints its commands as a script."""

import re
import sys
import textwrap
from collections import namedtuple
from pathlib import Path

FENCED = re.compile(r"^( *)(`{3,})(\w*)\n(.*?)^\1\2$", re.MULTILINE | re.DOTALL)

Block = namedtuple("Block", "place language text")


def blocks(page):
    text = page.read_text()
    for match in FENCED.finditer(text):
        line = text.count("\n", 0, match.start()) + 1
        yield Block(f"{page.name}:{line}", match[3], textwrap.dedent(match[4]))


def script(page):
    """Its `sh` blocks, for `sh -e` in a folder that holds a copy of tasks/."""
    commands = [block for block in blocks(page) if block.language == "sh"]
    return "".join(f"echo {block.place} >&2\n{block.text}" for block in commands)


if __name__ == "__main__":
    print(script(Path(sys.argv[1])) or sys.exit(f"{sys.argv[1]} has no sh block"))
