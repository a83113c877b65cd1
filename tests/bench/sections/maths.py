"""Mathematics

`assay score -m math_match` as a whole command, beside a script that reads the same file and calls
math-verify, with the reference wrapped in a box. The outputs are those that several models gave to
MATH, OlympiadBench and AIME. math-verify's rate leaves out its start-up, and is taken on every
tenth output; assay scores the file repeated to 100,000 rows. The two disagree on a few outputs
(docs/mathematics.md says which), so their scores are checked to within two points.

"Chat outputs" leaves out a base model and a reasoning model, whose long outputs are often cut off
and take math-verify to its time limit.
"""

import itertools
import json
import time

from bench import (
    assay,
    bound,
    one_core,
    peak_megabytes,
    peer,
    records,
    side_by_side,
    speedup,
    write_records,
)

ROWS = 100_000
CHAT = ["math500-qwen2.5-14b-instruct", "math100x8-qwen", "olympiadbench-qwen2.5-14b-instruct"]
OTHERS = [
    "math500-qwen2.5-math-7b-base",
    "math500-sky-t1-27b",
    "aime24-outputs",
    "aime-style-13-reasoners",
]


def outputs_of(names: list[str]) -> list[dict[str, str]]:
    return [
        {"output": row["output"], "reference": row["reference"]}
        for name in names
        for row in records(f"benchmarks/math/{name}.jsonl.gz")
    ]


def verify(path: str) -> float:
    tool = peer("math_verify")
    with open(path, encoding="utf-8") as file:
        marks = [
            tool.verify(tool.parse(f"\\boxed{{{row['reference']}}}"), tool.parse(row["output"]))
            for row in map(json.loads, file)
        ]
    return sum(marks) / len(marks)


def race_on(work: str, outputs: list[dict[str, str]]):
    tenth = outputs[::10]
    write_records("tenth.jsonl", tenth)
    write_records("many.jsonl", itertools.islice(itertools.cycle(outputs), ROWS))
    verify(write_records("warm.jsonl", outputs[1:4]))
    with one_core():
        start = time.perf_counter()
        theirs = verify("tenth.jsonl")
        seconds = (time.perf_counter() - start) * ROWS / len(tenth)
        ours = side_by_side({"assay": lambda: assay("score", "many.jsonl", "-m", "math_match")}, 2)
    score = assay("score", "tenth.jsonl", "-m", "math_match")["metrics"]["math_match"]["value"]
    if abs(score - theirs) > 0.02:
        raise AssertionError(f"{work}: {score} against math-verify's {theirs}")
    return speedup(
        f"{work}, one core",
        "command",
        ours["assay"].seconds,
        {"math-verify": seconds},
        target=1000,
        count=ROWS,
        unit="outputs",
    )


def rows():
    yield race_on("All outputs", outputs_of(CHAT + OTHERS))
    yield race_on("Chat outputs", outputs_of(CHAT))
    peak = peak_megabytes("assay", "score", "many.jsonl", "-m", "math_match")
    yield bound("Peak memory, 100,000 outputs", "command", peak, "MB", at_most=64)
