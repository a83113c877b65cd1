"""HumanEval+ and MBPP+

One answer for each item, from GPT-4 and StarCoder2-15B-Instruct, with two workers and one Python on
both sides. An untimed run first fills each side's cache of expected values. It takes ten minutes.
On MBPP+ two right but slow answers take three quarters of assay's time, and both sides must
make their calls.
"""

import json
import os
import tempfile
from pathlib import Path

from bench import data, race, records, run, write_records
from peers import environment
from plus_runs import GPT_4, STARCODER, evalplus_verdict, verdicts

EVALPLUS = """
import sys
from evalplus.evaluate import evaluate
evaluate(sys.argv[1], sys.argv[2], parallel=2)
"""
MAY_DIFFER = 2


def scores(pairs):
    return [sum(column) / len(column) for column in zip(*pairs, strict=True)]


def compare(work, samples, target):
    python = environment("evalplus") / "python"
    dataset = samples.task.removesuffix("-plus")
    answers = records(samples.outputs)
    outputs = write_records(f"{dataset}.jsonl", answers)
    results = Path(f"{dataset}_eval_results.json")

    def ours():
        found = verdicts(samples, "--python", python, "-j", "2")
        return scores(verdict for verdict, _ in found.values())

    def theirs():
        results.unlink(missing_ok=True)
        items = {f"{dataset.upper()}_OVERRIDE_PATH": str(data(samples.items))}
        run(python, "-c", EVALPLUS, dataset, outputs, env=items)
        rows = json.loads(results.read_text())["eval"].values()
        return scores(evalplus_verdict(row) for (row,) in rows)

    theirs()
    ours()
    tolerance = (MAY_DIFFER + 0.5) / len(answers)
    row = {"count": len(answers), "unit": "samples", "target": target, "tolerance": tolerance}
    return race(work, "command", ours, {"evalplus": theirs}, **row)


def rows():
    with tempfile.TemporaryDirectory(dir=".") as cache:
        os.environ["XDG_CACHE_HOME"] = os.path.abspath(cache)
        yield compare("HumanEval+", GPT_4, target=2)
        yield compare("MBPP+", STARCODER, target=4)
