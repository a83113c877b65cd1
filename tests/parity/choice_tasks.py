"""The built-in tasks that weigh text, beside lm-evaluation-harness's own, on one server.

For every item both must weigh the same continuations after the same contexts and send the server
the same tokens, and every score must be the same. Real items are followed by awkward made-up ones.
HellaSwag's are all made up.
"""

import csv
import json
import random
import re
from dataclasses import dataclass
from pathlib import Path

from lm_eval_tasks import toy_model

import peers
from bench import SOURCE, assay, check_equal, data, records, run, write_records

PROGRAMS = peers.environment("harness")
FIND_TASKS = "import lm_eval; print(lm_eval.__path__[0])"
UPSTREAM = Path(run(PROGRAMS / "python", "-c", FIND_TASKS).strip()) / "tasks"
METRICS = {"accuracy": "acc,none", "acc_norm": "acc_norm,none", "perplexity": "perplexity,none"}
WORDS = ["the", "a", "Cat", "dog", "café", "sat", "ran", "on", "RED", "tree", "猫", "1.50", "x_y"]
TAGS = ["[header] ", " [title] ", " [step] ", "[substeps] ", " [title]"]
SPACES = ["", "", "", " ", "  ", "   ", "\n", "\t", "\u00a0", " \n"]
draw = random.Random(1)


def text(*extras):
    """A few words, with stray white space and any of `extras` around them."""
    parts = [draw.choice(WORDS) + draw.choice([" "] * 6 + [*SPACES, *extras]) for _ in range(5)]
    return draw.choice([*SPACES, *extras]) + "".join(parts) + "z" + draw.choice([*SPACES, *extras])


def arc():
    labels = list(draw.choice(["ABC", "ABCD", "ABCDE", "1234"]))
    choices = {
        "text": [draw.choice([text(), draw.choice("AB12")]) for _ in labels],
        "label": labels,
    }
    key = draw.choice(labels)
    return {"id": str(draw.random()), "question": text(), "choices": choices, "answerKey": key}


def hellaswag():
    subject = draw.choice(["", "he", "the RED cat", "a café", "猫 Dog"])
    scene = {"activity_label": text(), "ctx_a": text(*TAGS, "[ ", "]"), "ctx_b": subject}
    return scene | {"endings": [text(*TAGS) for _ in range(4)], "label": str(draw.randrange(4))}


def winogrande():
    before = draw.choice([text().replace("_", ""), "", '"'])
    first, second = draw.sample(["Ann", "the cup", "1", "2 "], 2)
    sentence = f"{before}_{draw.choice([text(), '.'])}"
    return {"sentence": sentence, "option1": first, "option2": second, "answer": draw.choice("12")}


def lambada():
    return {"text": f"{text()} {draw.choice(['', 'a.' + chr(10)])}{draw.choice(WORDS)}"}


def mmlu(split):
    """The authors' files, in the hub's layout."""
    for path in sorted(data(f"mmlu/{split}").iterdir()):
        subject = path.stem.removesuffix(f"_{split}")
        with open(path, encoding="utf-8", newline="") as file:
            for question, *choices, key in csv.reader(file):
                row = {"question": question, "subject": subject, "choices": choices}
                yield row | {"answer": "ABCD".index(key)}


@dataclass
class Case:
    label: str
    parts: dict  # the items and the examples for each of that tool's task files
    shots: int
    command: list  # what follows `assay run`


def by_lm_eval(cases):
    """The figures of each part, which is named by its case and its number."""
    folder = Path("tasks")
    folder.mkdir()
    for case in cases:
        for number, (source, (items, examples)) in enumerate(case.parts.items()):
            name = f"part_{case.label}_{number}"
            splits = {"test": items, "train": examples or items}
            files = {
                k: str(write_records(folder / f"{name}.{k}.json", v)) for k, v in splits.items()
            }
            task = {"include": str(UPSTREAM / source), "task": name, "tag": "parts"}
            task |= {"dataset_path": "json", "dataset_name": None}
            task |= {"dataset_kwargs": {"data_files": files}, "validation_split": None}
            task |= {"test_split": "test", "training_split": "train", "fewshot_split": "train"}
            task |= {"num_fewshot": case.shots, "fewshot_config": {"sampler": "first_n"}}
            (folder / f"{name}.yaml").write_text(json.dumps(task))
    settings = f"model=toy,base_url={server.url}/completions,tokenizer_backend=remote"
    options = ["--include_path", folder, "--tasks", "parts", "--log_samples"]
    return peers.lm_eval(
        "local-completions", f"{settings},max_length=99999", *options, folder="theirs"
    )


def logged_pairs(case):
    return [
        [(each["arg_0"], each["arg_1"]) for each in json.loads(line)["arguments"].values()]
        for path in Path("theirs").glob(f"*/samples_part_{case.label}_*.jsonl")
        for line in path.read_bytes().splitlines()
    ]


def by_assay(case):
    options = ("--base-url", server.url, "--model", "toy", "--api", "completions")
    summary = assay("run", *case.command, *options, "--num-fewshot", case.shots, "-o", case.label)
    log = next(Path(case.label).glob("*/*/outputs.jsonl")).read_bytes().splitlines()
    pairs = [
        [
            (line["sent"], choice)
            if isinstance(choice, str)
            else (line["sent"] + choice["context"], choice["continuation"])
            for choice in line["sent_choices"]
        ]
        for line in map(json.loads, log)
        if "sent" in line
    ]
    return pairs, list(summary.get("groups", {"": summary}).values())


def compare(case, figures):
    pairs, summaries = by_assay(case)
    assert len(pairs) == sum(len(items) for items, _ in case.parts.values())
    for ours, theirs in zip(sorted(pairs), sorted(logged_pairs(case)), strict=True):
        assert ours == theirs, f"{case.label}: {ours} is not {theirs}"
    assert len(summaries) == len(case.parts)
    shown = []
    for number, summary in enumerate(summaries):
        theirs = figures[f"part_{case.label}_{number}"]
        for name, key in METRICS.items():
            if key in theirs:
                value = summary["metrics"][name]["value"]
                check_equal(value, theirs[key], f"{case.label}'s {name}")
                shown.append(f"{name} {value:.6g}")
    assert shown
    count = sum(map(len, pairs))
    print(f"{case.label}: {len(pairs)} items, {count} equal requests; {', '.join(shown)}")


def cases_of(task, source, real, make, shots=0):
    items = [*real, *(make() for _ in range(50))]
    path = write_records(f"{task}.jsonl", items)
    yield Case(task, {source: (items, None)}, 0, [task, "--data", path])
    if not shots:
        return
    examples = [make() for _ in range(shots)]
    for example in examples:  # assay passes over one whose prompt is an item's
        example |= {key: f"Ex {example[key]}" for key in example.keys() & {"question", "sentence"}}
    train = str(write_records(f"{task}-train.jsonl", examples))
    copy = Path(f"{task}.yaml")
    built_in = (SOURCE / "tasks" / copy).read_text()
    copy.write_text(re.sub(r"url: hf://\S+/train-\S+", f"path: {train}", built_in))
    yield Case(f"{task}-{shots}-shot", {source: (items, examples)}, shots, [copy, "--data", path])


def all_cases():
    real = records("benchmarks/arc/challenge-validation.jsonl.gz")
    yield from cases_of("arc-challenge", "arc/arc_challenge.yaml", real, arc, 3)
    yield from cases_of("arc-easy", "arc/arc_easy.yaml", [], arc)
    yield from cases_of("hellaswag", "hellaswag/hellaswag.yaml", [], hellaswag, 3)
    real = records("benchmarks/winogrande/validation.jsonl.gz")
    yield from cases_of("winogrande", "winogrande/default.yaml", real, winogrande, 3)
    real = records("benchmarks/lambada/test.jsonl.gz")
    yield from cases_of("lambada", "lambada/lambada_openai.yaml", real, lambada)
    parts = {}
    for side, split in enumerate(["test", "dev"]):
        for row in mmlu(split):
            parts.setdefault(f"mmlu/default/mmlu_{row['subject']}.yaml", ([], []))[side].append(row)
    source, (items, examples) = next(iter(parts.items()))
    first = {source: (items[:40], examples)}
    yield Case("mmlu-5-shot", first, 5, ["mmlu", "--data", data("mmlu"), "--limit", 40])
    yield Case("mmlu", parts, 0, ["mmlu", "--data", write_records("mmlu.jsonl", mmlu("test"))])


def noting(weigh):
    return lambda tokens: weighed.add(tuple(tokens)) or weigh(tokens)


weighed = set()
toy_model.weigh = noting(toy_model.weigh)
server = toy_model.ToyModel()
cases = list(all_cases())
figures = by_lm_eval(cases)
their_texts, weighed = weighed, set()
for case in cases:
    compare(case, figures)
assert their_texts <= weighed, "the server got other tokens"
assert len(weighed - their_texts) == 1, "assay sent more than its probe besides"
print(f"the server weighed the same {len(their_texts)} lists of tokens for both")
