"""Runs on saved outputs

Whole commands on all cores, with items and outputs in two JSON Lines files that have ids. `run`
also stores every output, each sample's scores and each item's statistics, waits for the disk and
updates the leaderboard; the scripts do none of that.

The 300,000 pairs are CNN/DailyMail's summaries, repeated, and the script reads them with orjson
and scores them with rouge-rust. The unused field is 4 kB of text on each item. The reasoning
outputs are 500 items with 64 samples each: 50 kB of working between think tags, made of real
solutions to MATH problems, and then a boxed answer. There the script finds each answer and writes
the row out again. The million items are short pairs scored by the same three ROUGEs.
"""

import itertools
import json
import random
import shutil
import sys
from pathlib import Path

from bench import (
    Timed,
    assay,
    bound,
    lines,
    peak_megabytes,
    peer,
    race,
    records,
    run,
    side_by_side,
    timed,
    write_lines,
    write_records,
)

PAIRS = 300_000
MILLION = 1_000_000
ROUGE = ["rouge1", "rouge2", "rougeL"]

ROUGE_SCRIPT = f"""
import fast_rouge, orjson
references = {{}}
for line in open("items.jsonl", "rb"):
    row = orjson.loads(line)
    references[row["id"]] = row["reference"]
rows = [orjson.loads(line) for line in open("outputs.jsonl", "rb")]
scores = fast_rouge.score_batch_flat(
    [references[row["id"]] for row in rows], [row["output"] for row in rows])
print([sum(getattr(scores, name + "_fmeasure")) / len(rows) for name in {ROUGE}])
"""
BOXED_SCRIPT = r"""
import orjson
answers = {row["id"]: row["answer"] for row in map(orjson.loads, open("items.jsonl", "rb"))}
right = count = 0
with open("peer.jsonl", "wb") as out:
    for line in open("outputs.jsonl", "rb"):
        row = orjson.loads(line)
        text = row["output"].rpartition("</think>")[2]
        row["answer"] = text.rpartition("\\boxed{")[2].partition("}")[0]
        right += row["answer"] == answers[row["id"]]
        count += 1
        out.write(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE))
print([right / count])
"""


def from_nothing(call):
    """The call, timed without the clearing away of what the last one wrote."""

    def clear_and_call():
        shutil.rmtree("results", ignore_errors=True)
        Path("peer.jsonl").unlink(missing_ok=True)
        run("sync")
        return timed(call)

    return clear_and_call


def script(module, source):
    def call():
        peer(module).__name__  # noqa: B018 (skips the peer where it is absent)
        return json.loads(run(sys.executable, "-c", source))

    return from_nothing(call)


def command(*arguments):
    return from_nothing(lambda: [each["value"] for each in assay(*arguments)["metrics"].values()])


RUN = ["run", "task.yaml", "--outputs", "outputs.jsonl"]


def rouge_rows():
    pairs = list(zip(lines("cnndm/simcls.txt"), lines("cnndm/reference.txt"), strict=True))
    article = " ".join(reference for _, reference in pairs[:30])[:4000]
    pairs = list(itertools.islice(itertools.cycle(pairs), PAIRS))
    write_lines("task.yaml", ["data: items.jsonl", f"metrics: {ROUGE}", "compat: true"])
    write_records("outputs.jsonl", ({"id": i, "output": p} for i, (p, _) in enumerate(pairs)))
    score = ["score", "-p", "outputs.jsonl", "-r", "items.jsonl", "-m", ",".join(ROUGE), "--compat"]
    peers = {"orjson + rouge-rust": script("fast_rouge", ROUGE_SCRIPT)}
    for title, unused in ("", {}), (", with a long unused field", {"article": article}):
        items = ({"id": i, **unused, "reference": r} for i, (_, r) in enumerate(pairs))
        write_records("items.jsonl", items)
        for arguments, target in (score, 6), (RUN, 2):
            work = f"`{arguments[0]}`: ROUGE-1, -2, -L{title}"
            options = {"count": PAIRS, "unit": "pairs", "target": target, "budget": 5}
            yield race(work, "command", command(*arguments), peers, **options)


def reasoning_rows():
    generator = random.Random(1)
    solutions = [row["output"] for row in records("benchmarks/math/math100x8-qwen.jsonl.gz")]
    working = "\n\n".join(solutions)

    def output(item):
        start = generator.randrange(len(working) - 50_000)
        answer = item if generator.random() < 0.7 else item + 1
        thought = working[start : start + 50_000]
        return {"id": item, "output": f"<think>{thought}</think>\nSo it is \\boxed{{{answer}}}."}

    write_lines("task.yaml", ["data: items.jsonl", "extract: boxed", "metrics: [exact_match]"])
    write_records("items.jsonl", ({"id": i, "answer": str(i)} for i in range(500)))
    write_records("outputs.jsonl", (output(i) for i in range(500) for _ in range(64)))
    work = "`run`: 32,000 reasoning outputs"
    peers = {"orjson": script("orjson", BOXED_SCRIPT)}
    yield race(work, "command", command(*RUN), peers, target=1, budget=10)
    for jobs in 1, 2, 64:
        shutil.rmtree("results", ignore_errors=True)
        peak = peak_megabytes("assay", *RUN, "-j", jobs)
        yield bound(f"{work}: peak memory with `-j {jobs}`", "command", peak, "MB", at_most=100)
    stored = sum(path.stat().st_size for path in Path("results").rglob("*"))
    growth = stored / Path("outputs.jsonl").stat().st_size
    yield bound(f"{work}: size on disk against the input", "command", growth, "x", at_most=1.2)


def million_rows():
    write_lines("task.yaml", ["data: items.jsonl", f"metrics: {ROUGE}"])
    item = '{{"id": "q{0}", "question": "Where did cat {0} sit?", "reference": "cat {0} sat here"}}'
    write_lines("items.jsonl", map(item.format, range(MILLION)))
    output = '{{"id": "q{0}", "output": "the cat {0} sat on the mat"}}'
    order = list(range(MILLION))
    write_lines("outputs.jsonl", map(output.format, order))
    random.Random(1).shuffle(order)
    write_lines("shuffled.jsonl", map(output.format, order))

    work = "`run` on a million items"
    for title, name in ("", "outputs.jsonl"), (", outputs shuffled", "shuffled.jsonl"):
        shutil.rmtree("results", ignore_errors=True)
        peak = peak_megabytes("assay", "run", "task.yaml", "--outputs", name)
        yield bound(f"{work}{title}: peak memory", "command", peak, "MB", at_most=250)

    def show():
        command(*RUN)()
        shown = timed(lambda: assay("show", "task/outputs", "--id", "q765432"))
        return Timed(shown.value["id"], shown.seconds)

    calls = {"whole": command(*RUN), "limit": command(*RUN, "--limit", 10), "show": show}
    times = side_by_side(calls, budget=4)
    assert times["show"].value == "q765432"
    yield bound(work, "command", times["whole"].seconds, "s")
    for name, title in ("limit", "`run --limit 10`"), ("show", "`show --id`"):
        share = 100 * times[name].seconds / times["whole"].seconds
        yield bound(f"{title} on them, against that", "command", share, "%", at_most=10)


def rows():
    yield from rouge_rows()
    yield from reasoning_rows()
    yield from million_rows()
