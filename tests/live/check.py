"""check.py ASSAY URL FOLDER: compares the log-probabilities that assay gets from a server with
those that transformers computes from the weights in FOLDER. They must agree to 1%."""

import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

TOLERANCE = 0.01
WINDOW, STRIDE = 48, 32

TEXTS = [
    "The harbour froze in the winter of that year, and the ferries stood idle until March. "
    "Children walked out to the lighthouse over the ice, which their parents had forbidden, and "
    "came home with stories of seals. When the thaw arrived it came in a single night, with a "
    "noise that woke the whole town, and by morning the water was open as far as the point.",
    "Le café ouvre à sept heures. 今天的天气很好，我们去公园散步吧。🙂 Then it rained.",  # noqa: RUF001
    "def area(radius):\n    return 3.14159 * radius**2\n",
]
QUESTIONS = [
    {"q": "Question: Which gas do plants take in?\nAnswer:", "c": ["carbon dioxide", "helium"]},
    {"q": "Which is a colour?\nA. Green\nB. Seven\nAnswer:", "c": ["A", "B"]},
    {"q": "The capital of Japan is", "c": ["Tokyo", "Zürich", "東京"]},
]
CHOICE_TASK = {
    "name": "choices",
    "data": "items.jsonl",
    "prompt": "{{q}}",
    "choices": "c",
    "reference": "answer",
    "metrics": ["accuracy"],
}

assay, url, weights = sys.argv[1:]
tokenizer = AutoTokenizer.from_pretrained(weights)
model = AutoModelForCausalLM.from_pretrained(weights).float()


def encode(text):
    return tokenizer.encode(text, add_special_tokens=False)


def logprobs(ids):
    """Of each token after the first."""
    with torch.no_grad():
        table = model(torch.tensor([ids])).logits[0, :-1].log_softmax(-1)
    return table[range(len(ids) - 1), ids[1:]].tolist()


def rolling(prefix, text, window, stride):
    """A prefix of two tokens begins with a start token that the server needs in every window."""
    *start, lead = encode(prefix)
    ids = [lead, *encode(text)]
    values, cut, end = [], 1, window + 1
    while cut < len(ids):
        end = min(end, len(ids))
        values += logprobs(start + ids[max(0, end - window - 1) : end])[cut - end :]
        cut, end = end, end + stride
    return values


def run(task, items, *options):
    """The summary and the stored lines."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "items.jsonl").write_text("".join(json.dumps(item) + "\n" for item in items))
        Path(folder, "choices.json").write_text(json.dumps(CHOICE_TASK))
        command = [assay, "run", task, "--data", "items.jsonl", "--base-url", url, "--model", "m"]
        command += ["--api", "completions", "--json", *map(str, options)]
        summary = json.loads(subprocess.check_output(command, cwd=folder))
        log = Path(folder, summary["run_dir"], "outputs.jsonl")
        return summary, [json.loads(line) for line in log.read_text().splitlines()]


def agrees(what, ours, theirs):
    gap = abs(ours / theirs - 1)
    print(f"{what:<44} assay {ours:9.4f}   transformers {theirs:9.4f}   {gap:.3%}")
    return gap < TOLERANCE


def check_choices():
    summary, lines = run("choices.json", [question | {"answer": 0} for question in QUESTIONS])
    start = encode(summary["usage"].get("prefix", ""))
    for line in sorted(lines, key=lambda line: (line["id"], line["request"])):
        question = QUESTIONS[int(line["id"])]
        choice = question["c"][line["request"]]
        whole = encode(f"{question['q']} {choice}")
        theirs = sum(logprobs(start + whole)[len(encode(question["q"])) - len(whole) :])
        yield agrees(f"log-likelihood of {choice!r}", line["loglikelihoods"][0], theirs)


def check_perplexity(texts, window, stride):
    items = [{"text": text} for text in texts]
    summary, _ = run("perplexity", items, "--window", window, "--stride", stride)
    prefix = summary["usage"]["prefix"]
    values = [value for text in texts for value in rolling(prefix, text, window, stride)]
    theirs = math.exp(-sum(values) / len(values))
    ours = summary["metrics"]["perplexity"]["value"]
    return agrees(f"perplexity, window {window}, stride {stride}", ours, theirs)


results = [*check_choices(), check_perplexity(TEXTS, 1024, 1024)]
results.append(check_perplexity(TEXTS[:1], WINDOW, STRIDE))
sys.exit(0 if all(results) else "assay and transformers differ by more than 1%")
