"""`assay.Grader`, given real outputs in a shuffled order, beside `assay run` on the same ones."""

import random

import assay
from bench import data, records


def check(task, items, rows, key="id"):
    """Items without ids go by position."""
    ids = [row[key] if key else position for position, row in enumerate(rows)]
    outputs = [row["output"] for row in rows]
    given = [{"id": id, "output": output} for id, output in zip(ids, outputs, strict=True)]
    [summary] = assay.run(task, data=items, outputs=given, quiet=True)
    expected = {sample["id"]: sample["scores"] for sample in assay.samples(summary)}
    order = random.Random(0).sample(range(len(rows)), len(rows))
    with assay.Grader(task, data=items) as grader:
        scores = grader.grade([ids[i] for i in order], [outputs[i] for i in order])
        rewards = grader.reward(outputs[:8], ids[:8])
    assert scores == [expected[str(ids[i])] for i in order], task
    assert rewards == [expected[str(id)][summary["metric"]] for id in ids[:8]], task
    print(f"{task}: all {len(scores)} outputs have the scores of a run")


def renamed(name, key):
    return [row | {"output": row[key]} for row in records(name)]


maths = records("benchmarks/math/math500-sky-t1-27b.jsonl.gz")
check("math-500", data("benchmarks/math/math500-items.jsonl.gz"), maths)
sums = renamed("gsm8k/outputs/175b_finetuning.jsonl", "prediction")
check("gsm8k", data("gsm8k/test.jsonl"), sums, key=None)
obeyed = records("benchmarks/ifeval/gpt-4o.jsonl.gz")
check("ifeval", data("benchmarks/ifeval/items.jsonl.gz"), obeyed)
chosen = records("benchmarks/mmlu-pro/llama-3.1-8b-instruct.jsonl.gz")
check("mmlu-pro", chosen, chosen, "question_id")
code = renamed("humaneval/outputs/gpt-4.jsonl", "completion")
check("humaneval", data("humaneval/HumanEval.jsonl.gz"), code, "task_id")
calls = [
    row
    | {"output": [{"role": "assistant", "content": row["text"], "tool_calls": row["tool_calls"]}]}
    for row in records("chat/bfcl/replies-gpt-4o-2024-08-06.jsonl.gz")
]
check("bfcl", data("chat/bfcl"), calls)
