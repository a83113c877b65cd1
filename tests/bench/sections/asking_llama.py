"""What llama-server computes

Each run gets a new llama-server with its default four slots and one thread, serving
SmolLM2-135M-Instruct from `ASSAY_LIVE_CACHE`, where `./dev live` puts both. Tokens computed are the
server's own counts of the prompt tokens that it evaluated and of those that it generated. Release
0.1.0 is built from its commit, unless `ASSAY_FIRST_RELEASE` names its program. Each run has 100
items, and the two of a row must agree on the score to within two items.

MMLU's items come from three subjects in equal parts, with five examples each. No client can have
fewer tokens computed than are in the tree of all their prompts, which is the second row. GSM8K has
five examples, and its replies are cut to 16 tokens.
"""

import contextlib
import csv
import json
import os
import re
import socket
import subprocess
import time
import urllib.request
from pathlib import Path

from bench import (
    BUILD,
    SOURCE,
    Row,
    Unavailable,
    bound,
    check_equal,
    data,
    figure,
    records,
    run,
    write_records,
)

ITEMS, FIRST_RELEASE = 100, "3daea0e"
COLUMNS = ["question", "A", "B", "C", "D", "answer"]

# Both releases read this file in the same way.
MMLU = {
    "name": "subjects",
    "data": {"files": "test/*_test.csv", "columns": COLUMNS},
    "reference": "answer",
    "group": "file",
    "prompt": "{{question}}\nA. {{A}}\nB. {{B}}\nC. {{C}}\nD. {{D}}\nAnswer:",
    "choices": list("ABCD"),
    "fewshot": {"count": 5, "data": {"files": "dev/*_dev.csv", "columns": COLUMNS}, "same": "file"},
    "metrics": ["accuracy"],
}


def first_release():
    if given := os.environ.get("ASSAY_FIRST_RELEASE"):
        return given
    folder = BUILD / "first-release"
    if not (folder / "build/assay").exists():
        folder.mkdir(exist_ok=True)
        run("git", "-C", SOURCE, "archive", "--output", folder / "source.tar", FIRST_RELEASE)
        run("tar", "-xf", folder / "source.tar", "-C", folder)
        run("cmake", "-S", folder, "-B", folder / "build", "-G", "Ninja")
        run("cmake", "--build", folder / "build", "--target", "assay")
    return folder / "build/assay"


def fetch(url, request=None):
    with urllib.request.urlopen(url, request and json.dumps(request).encode()) as reply:
        return reply.read().decode()


@contextlib.contextmanager
def llama_server():
    """Its address and its process's id."""
    usual = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "assay/live")
    cache = Path(os.environ.get("ASSAY_LIVE_CACHE", usual))
    command = [cache / "llama.cpp/bin/llama-server", "--model", cache / "model.gguf"]
    if not (command[0].exists() and command[2].exists()):
        raise Unavailable(f"{cache} has no llama-server or model; ./dev live fetches them")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command += ["--port", str(port), "--ctx-size", "8192", "--threads", "1", "--metrics"]
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as server:
        try:
            url = f"http://127.0.0.1:{port}"
            while not is_ready(url):
                assert server.poll() is None, "llama-server did not start"
                time.sleep(0.2)
            yield url, server.pid
        finally:
            server.terminate()


def is_ready(url):
    with contextlib.suppress(OSError):
        return fetch(f"{url}/health")
    return False


def cpu_seconds(pid):
    user, system = Path(f"/proc/{pid}/stat").read_text().split()[13:15]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def measure(program, *options):
    """The first metric, the tokens computed and the server's CPU time."""
    with llama_server() as (url, pid):
        before = cpu_seconds(pid)
        options += ("--base-url", url, "--model", "m", "--api", "completions", "--json")
        summary = json.loads(run(program, "run", *options))
        seconds = cpu_seconds(pid) - before
        totals = r"^llamacpp:(?:prompt_tokens|tokens_predicted)_total (\S+)"
        counts = re.findall(totals, fetch(f"{url}/metrics"), flags=re.MULTILINE)
    return next(iter(summary["metrics"].values()))["value"], sum(map(float, counts)), seconds


def write_mmlu():
    tests = sorted(data("mmlu/test").iterdir())
    Path("mmlu/test").mkdir(parents=True)
    Path("mmlu/dev").symlink_to(data("mmlu/dev").resolve())
    for number, path in enumerate(tests):
        with path.open(newline="") as file, open(f"mmlu/test/{path.name}", "w", newline="") as part:
            share = len(range(number, ITEMS, len(tests)))
            csv.writer(part).writerows(list(csv.reader(file))[:share])
    Path("subjects.json").write_text(json.dumps(MMLU))
    return ["subjects.json", "--data", "mmlu"]


def fewest_tokens(task):
    """One for each node of the tree of prompts, and one generated for each item."""
    tree, nodes = {}, ITEMS
    with llama_server() as (url, _):
        options = ["--base-url", url, "--model", "m", "--api", "completions", "--dry-run"]
        for line in run("assay", "run", *task, *options).splitlines():
            request, node = {"content": json.loads(line)["body"]["prompt"]}, tree
            for token in json.loads(fetch(f"{url}/tokenize", request))["tokens"]:
                nodes += token not in node
                node = node.setdefault(token, {})
    return nodes


def mmlu_rows():
    task = write_mmlu()
    score, *ours = measure("assay", *task)
    earlier_score, *earlier = measure(first_release(), *task)
    check_equal(score, earlier_score, "the accuracy on MMLU", tolerance=2.5 / ITEMS)
    works = [("MMLU: tokens computed", "tokens"), ("MMLU: the server's CPU time", "s")]
    for (work, unit), now, then in zip(works, ours, earlier, strict=True):
        shown = [f"{figure(now)} {unit}", f"0.1.0: {figure(then)} {unit}", f"{figure(then / now)}x"]
        yield Row(work, "command", *shown, "2x", then >= 2 * now)
        if unit == "tokens":
            yield bound("The fewest that would do", "command", fewest_tokens(task), unit)


def concurrency_row(name, *task):
    score, tokens, _ = measure("assay", *task, "--limit", ITEMS)
    alone_score, alone, _ = measure("assay", *task, "--limit", ITEMS, "--concurrency", 1)
    check_equal(score, alone_score, f"the score on {name}", tolerance=2.5 / ITEMS)
    work = f"{name}: {tokens:,.0f} tokens computed, over {alone:,.0f} at `--concurrency 1`"
    return bound(work, "command", 100 * tokens / alone, "%", at_most=120)


def rows():
    yield from mmlu_rows()
    task = {"name": "gsm8k", "data": str(data("gsm8k/test.jsonl")), "reference": "answer"}
    task |= {"prompt": "Question: {{question}}\nAnswer:", "extract": "number"}
    task |= {"fewshot": {"count": 5, "data": str(data("gsm8k/train.jsonl"))}}
    Path("gsm8k.json").write_text(json.dumps(task | {"metrics": ["exact_match"]}))
    yield concurrency_row("GSM8K", "gsm8k.json", "--max-tokens", 16)
    items = write_records("arc.jsonl", records("benchmarks/arc/challenge-validation.jsonl.gz"))
    yield concurrency_row("ARC", "arc-challenge", "--data", items)
