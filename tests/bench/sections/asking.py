"""Asking for less

A server on a loopback port answers as vLLM does, for a made-up model whose values depend on the
whole prompt. It counts the requests to the model and their prompt tokens, but not those to
`/tokenize`, which only lm-evaluation-harness makes. Both harnesses must report the same score.

MMLU is three of its subjects, with five examples each. assay probes the server once a run, and
weighs the first item's choices one by one. That fixed cost has a row of its own: the rows for
further items are a whole run's counts less those of a run of one item.
"""

import csv
import json
import math
import re
import zlib
from collections import Counter
from pathlib import Path

import peers
from bench import Row, assay, bound, check_equal, data, figure, records, write_records
from loopback import serve

LIKELY = [" A", " B", " C", " D", " the", " a", " fish", " cow"]
SAMPLES, SAMPLED_ITEMS = 8, 200


def chance(*parts):
    return zlib.crc32(repr(parts).encode()) / 2**32


class Model:
    def __init__(self):
        self.ids, self.texts = {}, []
        self.answers = {}  # by question
        self.url = serve(self.answer)
        self.count()

    def count(self):
        """The requests and prompt tokens since the last call."""
        counts = getattr(self, "counts", None)
        self.counts, self.drawn = Counter(), Counter()
        return counts

    def tokenize(self, text):
        pieces = re.findall(r" ?\w+|.", text, flags=re.DOTALL)
        for piece in pieces:
            if self.ids.setdefault(piece, len(self.texts)) == len(self.texts):
                self.texts.append(piece)
        return [self.ids[piece] for piece in pieces]

    def answer(self, path, request):
        if path == "/tokenizer_info":
            return {"eos_token": "$"}
        if path == "/tokenize":
            return {"tokens": self.tokenize(request["prompt"])}
        if request is None:
            return None
        prompt = request["messages"][-1]["content"] if "chat" in path else request["prompt"]
        ids = self.tokenize(prompt) if isinstance(prompt, str) else prompt
        ids = ids[0] if isinstance(ids[0], list) else ids
        self.counts.update(requests=1, tokens=len(ids))
        if "chat" in path:
            return {"choices": [self.sample(prompt, i) for i in range(request.get("n", 1))]}
        return {"choices": [{"index": 0, "text": "", "logprobs": self.weigh(ids, request)}]}

    def sample(self, question, index):
        """Five of a question's eight samples agree, and are right for about half the questions."""
        self.drawn[question] += 1
        agreed = self.answers[question] + (chance(question) < 0.5)
        number = agreed if self.drawn[question] <= 5 else agreed + self.drawn[question]
        return {"index": index, "message": {"content": f"#### {number}"}, "finish_reason": "stop"}

    def weigh(self, ids, request):
        """Only the last tokens have values of their own, since no others are read."""
        tokens = [self.texts[each] for each in ids]
        entries = [(token, -9.0, {token: -9.0}) for token in tokens[:-1]]
        for end in (len(tokens) - 1, len(tokens)):
            context = chance(tokens[:end])
            top = {token: math.log(chance(context, token) / len(LIKELY)) for token in LIKELY}
            token = tokens[end] if end < len(tokens) else max(top, key=top.get)
            listed = sorted(top.items(), key=lambda pair: -pair[1])[: request["logprobs"]]
            entries.append((token, top.get(token, -9.0), dict(listed)))
        columns = zip(*(entries if request.get("echo") else entries[-1:]), strict=True)
        return dict(zip(["tokens", "token_logprobs", "top_logprobs"], columns, strict=True))

    def ask(self, *options, **settings):
        return assay("run", *options, "--base-url", self.url, "--model", "m", **settings)["metrics"]


def by_lm_eval(model, kind, route, task, *options):
    settings = f"model=m,base_url={model.url}/{route},num_concurrent=16,max_length=8192"
    return peers.lm_eval(kind, settings, "--tasks", task, "--include_path", "lm", *options)


def write_task(name, files, **keys):
    task = {"task": name, "dataset_path": "json", "dataset_kwargs": {"data_files": files}}
    Path(f"lm/{name}.yaml").write_text(json.dumps(task | {"test_split": "test"} | keys))


def write_subject(subject):
    """As lm-evaluation-harness has the subjects of its own `mmlu`. Gives the number of items."""
    files = {}
    for split in ("dev", "test"):
        with data(f"mmlu/{split}/{subject}_{split}.csv").open(newline="") as file:
            items = [
                {"question": row[0], "choices": row[1:5], "answer": "ABCD".index(row[5])}
                for row in csv.reader(file)
            ]
        files[split] = write_records(f"lm/{subject}-{split}.jsonl", items)
    lines = [f"{letter}. {{{{choices[{i}]}}}}" for i, letter in enumerate("ABCD")]
    write_task(
        subject,
        files,
        description="The following are multiple choice questions (with answers) about "
        f"{subject.replace('_', ' ')}.\n\n",
        fewshot_split="dev",
        fewshot_config={"sampler": "first_n"},
        num_fewshot=5,
        output_type="multiple_choice",
        doc_to_text="\n".join(["{{question.strip()}}", *lines, "Answer:"]),
        doc_to_choice=list("ABCD"),
        doc_to_target="answer",
        metric_list=[{"metric": "acc", "aggregation": "mean", "higher_is_better": True}],
    )
    return len(items)


def saving(work, ours, theirs, target=None):
    ratio = theirs / ours
    shown = [f"{ours:,.0f}", f"lm-eval: {theirs:,.0f}", f"{figure(ratio)}x"]
    return Row(work, "command", *shown, f"{target}x" if target else "", target and ratio >= target)


def mmlu_rows(model):
    subjects = sorted(path.name.removesuffix("_test.csv") for path in data("mmlu/test").iterdir())
    sizes = {subject: write_subject(subject) for subject in subjects}
    items = sum(sizes.values())
    task = ["mmlu", "--data", data("mmlu"), "--api", "completions"]
    model.ask(*task, "--limit", 1)
    first = model.count()
    accuracy = model.ask(*task)["accuracy"]["value"]
    ours = model.count()
    results = by_lm_eval(model, "local-completions", "completions", ",".join(subjects))
    theirs = model.count()
    right = sum(results[subject]["acc,none"] * size for subject, size in sizes.items())
    check_equal(accuracy, right / items, "the accuracy on MMLU")
    for unit in ("requests", "tokens"):
        yield saving(f"MMLU, {items} items: {unit} sent", ours[unit], theirs[unit])
        further = (ours[unit] - first[unit]) / (items - 1)
        yield saving("The same, for each further item", further, theirs[unit] / items, 4)
    yield bound("The probe and the first item", "command", first["requests"], "requests")

    subject = subjects[0]
    options = ["--api", "completions", "--python", peers.environment("harness") / "python"]
    bridged = model.ask(f"lm-eval:lm/{subject}.yaml", *options, env=peers.OFFLINE)
    check_equal(bridged["acc"]["value"], results[subject]["acc,none"], "an lm-eval: task")
    work = f"Its {sizes[subject]} items of {subject}, as an lm-eval: task: requests sent"
    own_share = theirs["requests"] * sizes[subject] / items
    yield saving(work, model.count()["requests"], own_share)


def sample_rows(model):
    items = [
        {"question": item["question"], "answer": item["answer"].split()[-1].replace(",", "")}
        for item in records("gsm8k/test.jsonl")[:SAMPLED_ITEMS]
    ]
    model.answers = {item["question"]: int(item["answer"]) for item in items}
    task = {"name": "sums", "data": write_records("sums.jsonl", items), "prompt": "{{question}}"}
    task |= {"reference": "answer", "extract": "number", "metrics": [f"maj@{SAMPLES}"]}
    Path("sums.json").write_text(json.dumps(task))
    score = model.ask("sums.json", "--n-samples", SAMPLES)[f"maj@{SAMPLES}"]["value"]
    ours = model.count()
    steps = [{"function": "regex"}, {"function": "majority_vote"}, {"function": "take_first"}]
    write_task(
        "sums",
        {"test": "sums.jsonl"},
        output_type="generate_until",
        doc_to_text="question",
        doc_to_target="answer",
        repeats=SAMPLES,
        generation_kwargs={"do_sample": True, "temperature": 0.8},
        filter_list=[{"name": "vote", "filter": steps}],
        metric_list=[{"metric": "exact_match", "aggregation": "mean", "higher_is_better": True}],
    )
    kind = "local-chat-completions"
    results = by_lm_eval(model, kind, "chat/completions", "sums", "--apply_chat_template")
    theirs = model.count()
    check_equal(score, results["sums"]["exact_match,vote"], "the majority's accuracy")
    work = f"{SAMPLES} samples of {SAMPLED_ITEMS} GSM8K questions: prompt tokens"
    yield saving(work, ours["tokens"], theirs["tokens"], SAMPLES)


def rows():
    Path("lm").mkdir()
    model = Model()
    yield from mmlu_rows(model)
    yield from sample_rows(model)
