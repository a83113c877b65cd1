"""Runs one section, printing its table as the rows come. With --write, the table replaces that
section of docs/benchmarks.md."""

import inspect
import os
import platform
import re
import runpy
import sys
from pathlib import Path

from bench import SOURCE, Unavailable

PAGE = SOURCE / "docs/benchmarks.md"
HEADER = [
    "| Work | Interface | assay | Fastest peer | Ratio | Target | Result |",
    "|---|---|---|---|---|---|---|",
]
RESULTS = {True: "met", False: "**missed**", None: ""}


def table_line(row):
    cells = [row.work, row.interface, row.ours, row.peer, row.ratio, row.target, RESULTS[row.met]]
    return f"| {' | '.join(cells)} |"


def hardware():
    cpuinfo = Path("/proc/cpuinfo").read_text()
    model = re.search(r"^model name\s*: (.*)", cpuinfo, re.MULTILINE)
    vectors = "AVX-512" if "avx512bw" in cpuinfo else "AVX2" if "avx2" in cpuinfo else "portable"
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    return (
        f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()} "
        f"({vectors}), {system}, Python {platform.python_version()}"
    )


def write(title, text):
    """The page is an introduction and then its sections, each under a second-level heading."""
    introduction, *sections = re.split(r"^## ", PAGE.read_text(), flags=re.MULTILINE)
    by_title = dict(section.split("\n", 1) for section in sections) | {title: text}
    parts = [f"## {name}\n\n{body.strip()}" for name, body in by_title.items()]
    PAGE.write_text("\n\n".join([introduction.strip(), *parts]) + "\n")


def main(path, *options):
    section = runpy.run_path(path)
    title, _, method = inspect.cleandoc(section["__doc__"]).partition("\n")
    title = title.rstrip(".")
    table = list(HEADER)
    print(f"\n## {title}\n", *table, sep="\n", flush=True)
    for row in section["rows"]():
        table.append(table_line(row))
        print(table[-1], flush=True)
    if "--write" in options:
        origin = f"Measured by `./dev bench {Path(path).stem}` on {hardware()}."
        write(title, "\n\n".join([method.strip(), "\n".join(table), origin]))


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except Unavailable as cause:
        print(f"skipped {Path(sys.argv[1]).stem}: {cause}", file=sys.stderr)
