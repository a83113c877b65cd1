"""Runs HumanEval samples through assay and through human-eval, each with two workers."""

import json
import re
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

from bench import assay, bound, data, race, records, run, write_records

PROBLEMS = "humaneval/codegen-16b-n100/problems.jsonl.gz"
OUTPUTS = "humaneval/codegen-16b-n100/outputs.jsonl.gz"
HUMAN_EVAL = """
import sys
from human_eval.evaluation import evaluate_functional_correctness
evaluate_functional_correctness(sys.argv[1], [1], 2, 3.0, sys.argv[2])
"""


def read_records(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def samples_of(summary):
    return read_records(Path(summary["run_dir"], "samples.jsonl"))


def arguments(outputs, python=sys.executable):
    task = ["run", "humaneval", "--data", data(PROBLEMS), "--outputs", outputs]
    return [*task, "--extract", "none", "--python", python, "-j", "2"]


def own_peak_megabytes(process):
    """Waits for a process. Its resource usage would count the programs that it ran."""
    peak = 0
    while process.poll() is None:
        status = Path(f"/proc/{process.pid}/status").read_text()
        if found := re.search(r"VmHWM:\s*(\d+)", status):
            peak = int(found[1]) * 1024 / 1e6
        time.sleep(0.02)
    return peak


def compare(work, samples, *, target, may_differ, python=sys.executable):
    """The rows for speed and memory. The numbers of passes must agree to within `may_differ`."""
    outputs = write_records("samples.jsonl", samples)
    peaks = []

    def ours():
        command = ["assay", *arguments(outputs, python), "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            peaks.append(own_peak_megabytes(process))
            assert process.returncode == 0, f"{command}: exit {process.returncode}"
            return json.load(process.stdout)["verdicts"]["passed"] / len(samples)

    def theirs():
        run(python, "-c", HUMAN_EVAL, outputs, data(PROBLEMS))
        return sum(row["passed"] for row in read_records(f"{outputs}_results.jsonl")) / len(samples)

    tolerance = (may_differ + 0.5) / len(samples)
    row = {"count": len(samples), "unit": "samples", "target": target, "tolerance": tolerance}
    yield race(work, "command", ours, {"human-eval": theirs}, **row)
    yield bound(f"{work}: the harness's memory", "command", max(peaks), "MB", at_most=100)


def distinct(per_problem):
    """The first samples of each problem that differ from one another."""
    problems = defaultdict(dict)
    for sample in records(OUTPUTS):
        problems[sample["task_id"]].setdefault(sample["completion"], sample)
    return [sample for found in problems.values() for sample in [*found.values()][:per_problem]]


def terminating(samples):
    """Those that end within a second."""
    outputs = write_records("trial.jsonl", samples)
    verdicts = samples_of(assay(*arguments(outputs), "--timeout", "1"))
    endless = {(row["id"], row["output"]) for row in verdicts if row["verdict"] == "timed_out"}
    return [row for row in samples if (row["task_id"], row["completion"]) not in endless]
