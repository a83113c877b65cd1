"""A reward function

`assay.Grader.grade`, called from Python on batches of 8, one after another. Start-up is left out on
both sides.

The code is 8 distinct programs from CodeGen-16B for each HumanEval problem that has 8, without
those that never end. human-eval's `check_correctness` gets a thread for each core, in a process
that has imported nothing else. assay confines each program and human-eval does not; both use the
same Python and a limit of 3 s. Each pass has a new grader, since one remembers its verdicts.

The mathematics is a chat model's 8 samples for each of 100 MATH problems, and another's answers to
MATH-500, on one core. math-verify parses each reference once for its samples. It warms up on other
problems and then makes one pass, since it remembers formulas. That makes it many times as fast on
a problem's 8 samples, which mostly agree, while most of assay's time goes on passing the outputs to
its program as JSON. Where the verdicts differ, assay accepts `4:30 p.m.` (8 times) or `12th grade`
for 12, and math-verify does not.
"""

import itertools
import json
import os
import time
from pathlib import Path

import assay
from bench import (
    Timed,
    bound,
    data,
    one_core,
    peak_megabytes,
    peer,
    records,
    run,
    side_by_side,
    speedup,
    write_records,
)
from code_runs import PROBLEMS, distinct, terminating
from peers import environment

BATCH = 8
CORES = len(os.sched_getaffinity(0))
HUMAN_EVAL = """
import json, sys, time
from concurrent.futures import ThreadPoolExecutor
from human_eval.data import read_problems
from human_eval.execution import check_correctness
problems, batches = read_problems(sys.argv[1]), json.load(open(sys.argv[2]))
check = lambda pair: check_correctness(problems[pair[0]], pair[1], 3.0)["passed"]
with ThreadPoolExecutor(int(sys.argv[3])) as pool:
    list(pool.map(check, [(batches[0][0][0], f"    return {n}") for n in range(8)]))
    start = time.perf_counter()
    passed = [each for batch in batches for each in pool.map(check, zip(*batch))]
    print(json.dumps([passed, time.perf_counter() - start]))
"""


def grade_all(batches, task, **options):
    with assay.Grader(task, **options) as grader:
        grader.grade([batches[0][0][0]] * BATCH, [f"    return {n}" for n in range(BATCH)])
        start = time.perf_counter()
        rewards = [each for ids, outputs in batches for each in grader.reward(outputs, ids)]
        return Timed(rewards, time.perf_counter() - start)


def race_on(work, ours, name, theirs, target, may_differ=0):
    own, other = side_by_side({"assay": ours}, budget=3)["assay"], theirs()
    count, seconds = len(own.value), {name: other.seconds}
    yield speedup(work, "Python", own.seconds, seconds, target=target, count=count, unit="outputs")
    differing = sum(a != b for a, b in zip(own.value, other.value, strict=True))
    assert differing <= may_differ, f"{work}: {differing} verdicts are not those of {name}"
    yield bound(f"{work}: verdicts that differ", "Python", differing, f"of {count:,}")


def code_rows():
    python = environment("code") / "python"
    problems = itertools.groupby(terminating(distinct(BATCH + 2)), lambda row: row["task_id"])
    programs = {id: [row["completion"] for row in rows][:BATCH] for id, rows in problems}
    batches = [([id] * BATCH, each) for id, each in programs.items() if len(each) == BATCH]
    Path("batches.json").write_text(json.dumps(batches))
    return race_on(
        "HumanEval",
        lambda: grade_all(batches, "humaneval", data=data(PROBLEMS), extract="none", python=python),
        "human-eval",
        lambda: Timed(
            *json.loads(run(python, "-c", HUMAN_EVAL, data(PROBLEMS), "batches.json", CORES))
        ),
        target=4,
    )


def maths_items(rows):
    references = {row["id"]: row["reference"] for row in rows}
    return [
        {"unique_id": id, "problem": "", "answer": answer, "subject": "any"}
        for id, answer in references.items()
    ]


def verify(rows):
    tool = peer("math_verify")
    start, verdicts = time.perf_counter(), []
    for reference, samples in itertools.groupby(rows, lambda row: row["reference"]):
        gold = tool.parse(f"\\boxed{{{reference}}}")
        verdicts += [tool.verify(gold, tool.parse(row["output"])) for row in samples]
    return Timed(verdicts, time.perf_counter() - start)


def maths_rows(work, rows, may_differ):
    parts = [rows[start : start + BATCH] for start in range(0, len(rows), BATCH)]
    batches = [([row["id"] for row in part], [row["output"] for row in part]) for part in parts]
    with one_core():
        yield from race_on(
            work,
            lambda: grade_all(batches, "math-500", data=maths_items(rows)),
            "math-verify",
            lambda: verify(rows),
            target=100,
            may_differ=may_differ,
        )


def memory_row(rows):
    write_records("items.jsonl", maths_items(rows))
    lines = ({"id": row["id"], "output": row["output"][-200:]} for row in itertools.cycle(rows))
    write_records("lines.jsonl", itertools.islice(lines, 1_000_000))
    command = "exec assay grade math-500 --data items.jsonl < lines.jsonl > /dev/null"
    peak = peak_megabytes("sh", "-c", command)
    return bound("Peak memory, 1,000,000 lines", "command", peak, "MB", at_most=64)


def rows():
    yield from code_rows()
    sampled, single, others = (
        records(f"benchmarks/math/{name}.jsonl.gz")
        for name in (
            "math100x8-qwen",
            "math500-qwen2.5-14b-instruct",
            "olympiadbench-qwen2.5-14b-instruct",
        )
    )
    verify(others[:200])
    yield from maths_rows("MATH, 8 samples of each problem", sampled, may_differ=8)
    yield from maths_rows("MATH-500", single, may_differ=1)
    yield memory_row(sampled)
