"""Parquet

The whole command on seeded random questions with nested choices, from Parquet and from the same
rows as JSON Lines. The first run on a Parquet file converts it, and later ones read the conversion.
"As fast" allows a tenth for noise.
"""

import os
import random
import shutil
import sys
import time
from pathlib import Path

from bench import assay, bound, check_equal, peer, side_by_side, speedup, timed, write_records

ITEMS = 200_000
SETTLED_SECONDS = 3  # until a file is this old, assay hashes it on every run


def write_items(count):
    words = [f"word{number}" for number in range(5000)]
    chance = random.Random(0)

    def text(length):
        return " ".join(chance.choices(words, k=length))

    items = [
        {
            "id": f"q{number}",
            "question": text(30),
            "options": {"text": [text(4) for _ in "ABCD"], "label": list("ABCD")},
            "answer": chance.choice("ABCD"),
        }
        for number in range(count)
    ]
    write_records("items.jsonl", items)
    peer("pyarrow.parquet").write_table(peer("pyarrow").Table.from_pylist(items), "items.parquet")
    outputs = ({"id": item["id"], "output": chance.choice("ABCD")} for item in items)
    write_records("outputs.jsonl", outputs)
    Path("task.yaml").write_text("metrics: [exact_match]\n")
    time.sleep(SETTLED_SECONDS)


def run_on(path):
    env = {
        "XDG_CACHE_HOME": os.path.abspath("cache"),
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",  # for pyarrow
    }

    def call():
        shutil.rmtree("results", ignore_errors=True)
        arguments = ["task.yaml", "--data", path, "--outputs", "outputs.jsonl"]
        return timed(lambda: assay("run", *arguments, env=env)["metrics"]["exact_match"]["value"])

    return call


def rows(count=ITEMS):
    write_items(count)
    first = run_on("items.parquet")()
    yield bound(f"A first run on {count:,} rows of Parquet", "command", first.seconds, "s")
    best = side_by_side({name: run_on(f"items.{name}") for name in ("parquet", "jsonl")}, 3)
    check_equal(best["parquet"].value, best["jsonl"].value, "Parquet against JSON Lines")
    yield speedup(
        "A second run on Parquet is as fast as on JSON Lines",
        "command",
        best["parquet"].seconds,
        {"assay on JSON Lines": best["jsonl"].seconds},
        target=0.9,
        count=count,
    )
