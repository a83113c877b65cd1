"""What a benchmark section or a parity check is written with.

A section is a file in sections/. The first line of its docstring is its title, the rest is its
method, and `rows()` yields its rows:

    rapidfuzz = peer("rapidfuzz.distance.Levenshtein")

    def rows():
        a, b = lines("cnndm/simcls.txt"), lines("cnndm/reference.txt")
        with one_core():
            yield race(
                "Levenshtein, one core", "Python",
                lambda: textmetrics.score(a, b, ["levenshtein"])["levenshtein"]["value"],
                {"rapidfuzz": lambda: fmean(map(rapidfuzz.distance, a, b))},
                count=len(a), unit="pairs",
            )

Each section runs in a process of its own, in an empty folder, with the built `assay` on PATH
and the built `textmetrics` importable. Other harnesses are in `peers.environment("harness")`.
"""

import contextlib
import gzip
import importlib
import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = SOURCE / "build"


class Unavailable(Exception):
    """A peer or the reference data is absent, so what needs it is named and skipped."""


# ---- Rows ----


@dataclass
class Row:
    work: str
    interface: str  # "command", "C" or "Python"
    ours: str
    peer: str
    ratio: str
    target: str
    met: bool | None  # None for a figure that has no target


def figure(number):
    """Three significant digits, without an exponent."""
    rounded = float(f"{number:.3g}")
    return f"{rounded:,.0f}" if rounded >= 100 else f"{rounded:g}"


def pace(seconds, count, unit):
    if count:
        return f"{figure(count / seconds)} {unit}/s"
    return f"{figure(seconds)} s" if seconds >= 1 else f"{figure(seconds * 1000)} ms"


def speedup(work, interface, ours, peers, *, target=2, count=None, unit="items"):
    """The row for times in seconds: ours, and each peer's by name. The fastest peer is shown."""
    shown = pace(ours, count, unit)
    if not peers:
        return Row(work, interface, shown, "none installed", "", f"{target:g}x", None)
    name = min(peers, key=peers.get)
    ratio = peers[name] / ours
    return Row(
        work,
        interface,
        shown,
        f"{name}: {pace(peers[name], count, unit)}",
        f"{figure(ratio)}x",
        f"{target:g}x" if target else "",
        ratio >= target if target else None,
    )


def bound(work, interface, value, unit, *, at_most=None, at_least=None):
    """The row for a figure that has no peer, such as peak memory."""
    target, met = "", None
    if at_most is not None:
        target, met = f"at most {at_most:g} {unit}", value <= at_most
    if at_least is not None:
        target, met = f"at least {at_least:g} {unit}", value >= at_least
    return Row(work, interface, f"{figure(value)} {unit}", "", "", target, met)


# ---- Timing ----


@dataclass
class Timed:
    """What a call returns when it has timed its own work, to leave out its set-up."""

    value: object
    seconds: float


def timed(call):
    start = time.perf_counter()
    value = call()
    return value if isinstance(value, Timed) else Timed(value, time.perf_counter() - start)


def side_by_side(calls, budget=0.5):
    """Each call's best time, by name. The calls take turns until each has run for `budget`
    seconds, so that a busy moment falls on all of them. An unavailable peer is left out."""
    best, spent = {}, dict.fromkeys(calls, 0.0)
    while waiting := [name for name, seconds in spent.items() if seconds < budget]:
        for name in waiting:
            start = time.perf_counter()
            try:
                result = timed(calls[name])
            except Unavailable as cause:
                print(f"skipped {name}: {cause}", file=sys.stderr)
                del spent[name]
                continue
            spent[name] += time.perf_counter() - start
            if name not in best or result.seconds < best[name].seconds:
                best[name] = result
    return best


def race(work, interface, ours, peers, *, tolerance=1e-9, budget=0.5, **row):
    """Times the call `ours` beside `peers`, a dict of calls by name, and checks that all return
    the same value. Further arguments are those of speedup()."""
    results = side_by_side({"ours": ours, **peers}, budget)
    if "ours" not in results:
        raise Unavailable(f"{work} could not run")
    own = results.pop("ours")
    for name, result in results.items():
        check_equal(own.value, result.value, f"{work}, against {name}", tolerance)
    seconds = {name: result.seconds for name, result in results.items()}
    return speedup(work, interface, own.seconds, seconds, **row)


def check_equal(ours, theirs, what, tolerance=1e-9):
    """Compares numbers and texts, and sequences and dicts of them."""
    if isinstance(ours, dict):
        assert ours.keys() == theirs.keys(), f"{what}: {list(ours)} is not {list(theirs)}"
        for key in ours:
            check_equal(ours[key], theirs[key], f"{what}[{key!r}]", tolerance)
    elif ours is None or isinstance(ours, str):
        assert ours == theirs, f"{what}: {ours!r} is not {theirs!r}"
    elif hasattr(ours, "__len__"):
        assert len(ours) == len(theirs), f"{what}: {len(ours)} values, not {len(theirs)}"
        for index, pair in enumerate(zip(ours, theirs, strict=True)):
            check_equal(*pair, f"{what}[{index}]", tolerance)
    else:
        close = math.isclose(ours, theirs, rel_tol=tolerance, abs_tol=tolerance)
        assert close, f"{what}: {ours!r} is not {theirs!r}"


def pin(cores):
    for thread in os.listdir("/proc/self/task"):
        with contextlib.suppress(ProcessLookupError):
            os.sched_setaffinity(int(thread), cores)


@contextlib.contextmanager
def one_core():
    """Keeps this process, its threads and the commands that it starts on one core."""
    cores = os.sched_getaffinity(0)
    pin({max(cores)})
    try:
        yield
    finally:
        pin(cores)


# ---- Peers and commands ----


class Absent:
    def __init__(self, name):
        self.name = name

    def __getattr__(self, attribute):
        raise Unavailable(f"{self.name} is not installed")


def peer(module):
    """The imported module, or a stand-in whose use skips that peer."""
    try:
        return importlib.import_module(module)
    except ImportError:
        return Absent(module)


def run(*command, env=None, status=0):
    """A command's standard output. `env` adds to the environment."""
    command = [str(word) for word in command]
    if not shutil.which(command[0]):
        raise Unavailable(f"{command[0]} is not installed")
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | (env or {}))
    assert done.returncode == status, f"{command}: exit {done.returncode}\n{done.stderr[-2000:]}"
    return done.stdout


def assay(*arguments, **options):
    """The first line that `assay ... --json` prints, parsed."""
    return json.loads(run("assay", *arguments, "--json", **options).splitlines()[0])


def peak_megabytes(*command, **options):
    """The peak resident memory of a command's largest process."""
    # A child of this process would start with our own peak; a child of GNU time does not.
    with tempfile.NamedTemporaryFile("r") as report:
        run("time", "-f", "%M", "-o", report.name, *command, **options)
        return int(report.read().split()[-1]) * 1024 / 1e6


# ---- Reference data ----


def data(name):
    """The path of a file under ASSAY_REFERENCE_DATA."""
    folder = os.environ.get("ASSAY_REFERENCE_DATA")
    if not folder:
        raise Unavailable("ASSAY_REFERENCE_DATA is not set")
    return Path(folder, name)


def lines(name):
    content = data(name).read_bytes()
    text = (gzip.decompress(content) if name.endswith(".gz") else content).decode()
    return text.removesuffix("\n").split("\n")


def records(name):
    return [json.loads(line) for line in lines(name) if line]


def write_lines(path, texts):
    with open(path, "w", encoding="utf-8") as file:
        file.writelines(f"{text}\n" for text in texts)
    return path


def write_records(path, rows):
    return write_lines(path, (json.dumps(row, ensure_ascii=False) for row in rows))
