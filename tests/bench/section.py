"""Runs one section, and prints its method and then its table as the rows come, in Markdown."""

import inspect
import os
import platform
import re
import runpy
import sys
from pathlib import Path

from bench import Unavailable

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


def main(path):
    section = runpy.run_path(path)
    title, _, method = inspect.cleandoc(section["__doc__"]).partition("\n")
    print(f"\n## {title.rstrip('.')}\n\n{method.strip()}\n", *HEADER, sep="\n", flush=True)
    for row in section["rows"]():
        print(table_line(row), flush=True)
    print(f"\nMeasured by `./dev bench {Path(path).stem}` on {hardware()}.")


if __name__ == "__main__":
    try:
        main(sys.argv[1])
    except Unavailable as cause:
        print(f"skipped {Path(sys.argv[1]).stem}: {cause}", file=sys.stderr)
