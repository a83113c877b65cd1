"""Verdicts on all the HumanEval samples, beside human-eval's and the publishers' own.

The stored verdicts came from a Python that has only numpy added: give one as the argument if
/usr/bin/python3 is not.
"""

import sys
from collections import defaultdict

from bench import assay, data, records
from code_runs import OUTPUTS, PROBLEMS, samples_of

HUMANEVAL = "humaneval/HumanEval.jsonl.gz"
PYTHON = sys.argv[1] if len(sys.argv) > 1 else "/usr/bin/python3"


def verdicts(problems, outputs, label, *options):
    """Each sample of a run, with the stored label beside it."""
    labels = defaultdict(list)
    for row in records(outputs):
        labels[row["task_id"]].append(row[label])
    files = ["--data", data(problems), "--outputs", data(outputs)]
    samples = samples_of(assay("run", "humaneval", *files, "--python", PYTHON, *options))
    assert len(samples) == sum(map(len, labels.values()))
    return [(sample, labels[sample["id"]][sample["sample"]]) for sample in samples]


def check_untouched(problems, outputs, may_differ):
    pairs = verdicts(problems, outputs, "human_eval_passed", "--extract", "none")
    differing = [sample for sample, label in pairs if (sample["verdict"] == "passed") != label]
    print(f"{outputs}: {len(differing)} of {len(pairs)} differ from human-eval", flush=True)
    for sample in differing:
        print(f"  {sample['id']} sample {sample['sample']}: {sample['verdict']}")
    assert len(differing) <= may_differ


def check_extracted(problems, outputs, label):
    pairs = verdicts(problems, outputs, label)
    ours = sum(sample["verdict"] == "passed" for sample, _ in pairs)
    theirs = sum(passed for _, passed in pairs)
    print(f"{outputs}: extraction passes {ours}, against {theirs}", flush=True)
    assert ours >= theirs


for path in sorted(data("humaneval/chat").iterdir()):
    check_extracted(HUMANEVAL, f"humaneval/chat/{path.name}", "publisher_passed")
for path in sorted(data("humaneval/outputs").iterdir()):
    check_untouched(HUMANEVAL, f"humaneval/outputs/{path.name}", 0)
    check_extracted(HUMANEVAL, f"humaneval/outputs/{path.name}", "human_eval_passed")
check_untouched(PROBLEMS, OUTPUTS, 5)
check_extracted(PROBLEMS, OUTPUTS, "human_eval_passed")
