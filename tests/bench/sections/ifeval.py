"""IFEval

`assay run ifeval --outputs` as a whole command, which reads the items and the replies and stores a
run, beside a script that reads the same files and calls lm-evaluation-harness's copy of the
reference checks. The replies are the 2,163 that four models gave. The script's rate leaves out its
start-up, and is taken on each reply once; assay scores them repeated to 100,000, each with an item
of its own. The script's sentence splitter is given an empty model, so that it downloads nothing.
The two disagree on a few replies (docs/ifeval.md says which), so their scores are checked
to within a point.
"""

import contextlib
import itertools
import json
import shutil
from pathlib import Path

import peers
from bench import Timed, assay, one_core, records, run, side_by_side, speedup, timed, write_records

ROWS = 100_000
MODELS = ["gpt-4-2023", "gpt-4o", "llama-3.1-8b-instruct-awq", "qwen2.5-1.5b-instruct-gptq"]
PUNKT_FILES = ["abbrev_types.txt", "collocations.tab", "ortho_context.tab", "sent_starters.txt"]
REFERENCE = """
import json, time
import langdetect
from lm_eval.tasks.ifeval.utils import process_results

langdetect.detect("This loads the profiles.")
start = time.perf_counter()
with open("once-items.jsonl", "rb") as items, open("once.jsonl", "rb") as replies:
    marks = [
        process_results(json.loads(item), [json.loads(reply)["output"]])["prompt_level_strict_acc"]
        for item, reply in zip(items, replies)
    ]
print(json.dumps([sum(marks) / len(marks), time.perf_counter() - start]))
"""


def write_replies(name: str, replies: list[dict], count: int) -> None:
    items = {item["key"]: item for item in records("benchmarks/ifeval/items.jsonl.gz")}
    chosen = list(enumerate(itertools.islice(itertools.cycle(replies), count)))
    write_records(f"{name}-items.jsonl", (items[row["id"]] | {"key": key} for key, row in chosen))
    write_records(f"{name}.jsonl", ({"id": key, "output": row["output"]} for key, row in chosen))


def by_assay(name: str) -> Timed:
    shutil.rmtree("results", ignore_errors=True)
    files = ["--data", f"{name}-items.jsonl", "--outputs", f"{name}.jsonl"]
    return timed(lambda: assay("run", "ifeval", *files)["metrics"]["ifeval.prompt_strict"]["value"])


def by_reference() -> Timed:
    model = Path("nltk/tokenizers/punkt_tab/english")
    model.mkdir(parents=True, exist_ok=True)
    for name in PUNKT_FILES:
        (model / name).touch()
    python = peers.environment("harness") / "python"
    return Timed(*json.loads(run(python, "-c", REFERENCE, env={"NLTK_DATA": "nltk"})))


def rows():
    replies = [row for model in MODELS for row in records(f"benchmarks/ifeval/{model}.jsonl.gz")]
    write_replies("once", replies, len(replies))
    write_replies("many", replies, ROWS)
    score = by_assay("once").value
    for work, cores in ("All cores", contextlib.nullcontext), ("One core", one_core):
        with cores():
            best = side_by_side({"assay": lambda: by_assay("many"), "reference": by_reference}, 3)
        theirs = {}
        if reference := best.get("reference"):
            if abs(score - reference.value) > 0.01:
                raise AssertionError(f"{score} against the reference's {reference.value}")
            theirs["the reference checks"] = reference.seconds * ROWS / len(replies)
        yield speedup(
            work,
            "command",
            best["assay"].seconds,
            theirs,
            target=50 if cores is not one_core else 0,
            count=ROWS,
            unit="replies",
        )
