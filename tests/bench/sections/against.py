"""Stopping when the answer is known

A server on a loopback port counts the requests that it is sent, so those past the decision count
too. assay runs at its default concurrency. Each made-up pair of models is drawn afresh item by
item, with the chances that the row names, and the figure is the mean over all draws.
lm-evaluation-harness cannot stop early. It is run on each row's first draw, and must report the
accuracy that assay does once `--resume` has completed that run. The GSM8K row replays the stored
outputs of its authors' two 175B models.
"""

import json
import random
import shutil
import statistics
import sys
from pathlib import Path

import peers
from bench import (
    Row,
    Unavailable,
    assay,
    bound,
    check_equal,
    data,
    figure,
    records,
    write_records,
)
from loopback import serve

ITEMS, DRAWS, ACCURACY = 14_000, 40, 0.7

TASK = {
    "name": "quiz",
    "data": "quiz.jsonl",
    "prompt": "{{question}}",
    "reference": "answer",
    "metrics": ["exact_match"],
}
LM_EVAL_TASK = {
    "task": "quiz",
    "dataset_path": "json",
    "dataset_kwargs": {"data_files": {"test": "quiz.jsonl"}},
    "test_split": "test",
    "output_type": "generate_until",
    "doc_to_text": "question",
    "doc_to_target": "answer",
    "generation_kwargs": {"max_gen_toks": 20},
    "metric_list": [{"metric": "exact_match", "aggregation": "mean", "higher_is_better": True}],
}


class Server:
    """Answers a chat request with the entry of `replies` for its last message."""

    def __init__(self):
        self.replies, self.requests = {}, 0
        self.url = serve(self.answer)

    def answer(self, _path, request):
        if request is None:
            return None
        self.requests += 1
        text = self.replies[request["messages"][-1]["content"]]
        return {"choices": [{"index": 0, "message": {"content": text}, "finish_reason": "stop"}]}

    def ask(self, *options):
        return assay("run", *options, "--base-url", self.url, "--model", "new")


def draw_models(server, seed, gains, losses):
    """Stores the run `base`, and has the server answer as the new model."""
    draws = random.Random(seed)
    base = []
    for number in range(ITEMS):
        draw = draws.random()
        old_is_right = gains <= draw < gains + ACCURACY
        new_is_right = old_is_right != (draw < gains + losses)
        base.append({"id": number, "output": "yes" if old_is_right else "no"})
        server.replies[f"Question {number}"] = "yes" if new_is_right else "no"
    shutil.rmtree("results", ignore_errors=True)
    assay("run", "quiz.json", "--outputs", write_records("base.jsonl", base))
    server.requests = 0


def by_lm_eval(server):
    """Its requests and its accuracy."""
    server.requests = 0
    settings = f"model=new,base_url={server.url}/chat/completions,num_concurrent=16"
    options = ["--tasks", "lm/quiz.yaml", "--apply_chat_template"]
    results = peers.lm_eval("local-chat-completions", settings, *options)
    return server.requests, results["quiz"]["exact_match,none"]


def complete_beside_lm_eval(server):
    """Completes the stopped run, and gives the peer's requests, or None without the peer."""
    ours = server.ask("quiz.json", "--resume")["metrics"]["exact_match"]["value"]
    check_equal(ITEMS, server.requests, "the requests of a stopped run and of its completion")
    try:
        requests, theirs = by_lm_eval(server)
    except Unavailable as cause:
        print(f"skipped lm-evaluation-harness: {cause}", file=sys.stderr)
        return None
    check_equal(ours, theirs, "the accuracy on all items")
    return requests


def made_up_rows(server, work, chances, options, outcome, target):
    requests, wasted, right = [], [], 0
    for seed in range(DRAWS):
        draw_models(server, seed, *chances)
        found = server.ask("quiz.json", "--against", "base", *options)["against"]
        requests.append(server.requests)
        wasted.append(server.requests - found["n"])
        right += found["outcome"] == outcome
        if seed == 0:
            theirs = complete_beside_lm_eval(server)
    ours = statistics.mean(requests)
    ratio = (theirs or ITEMS) / ours
    peer = f"lm-eval: {theirs:,} requests" if theirs else "none installed"
    shown = f"{figure(ours)} requests"
    yield Row(work, "command", shown, peer, f"{figure(ratio)}x", f"{target}x", ratio >= target)
    yield bound("Of those, past the decision", "command", statistics.mean(wasted), "requests")
    yield bound(f"Draws, of {DRAWS}, that ended in `{outcome}`", "command", right, "draws")


def gsm8k_row(server):
    task = ["gsm8k", "--data", data("gsm8k/test.jsonl"), "--num-fewshot", 0]
    assay("run", *task, "--outputs", f"base={data('gsm8k/outputs/175b_finetuning.jsonl')}")
    outputs = records("gsm8k/outputs/175b_verification.jsonl")
    for item, output in zip(records("gsm8k/test.jsonl"), outputs, strict=True):
        server.replies[f"Question: {item['question']}\nAnswer:"] = output["prediction"]
    server.requests = 0
    found = server.ask(*task, "--against", "base")["against"]
    check_equal("better", found["outcome"], "the outcome on GSM8K")
    work = f"GSM8K, verifier against fine-tuning: decided by {found['n']} of {len(outputs):,} items"
    return bound(work, "command", server.requests, "requests")


def rows():
    Path("quiz.json").write_text(json.dumps(TASK))
    Path("lm").mkdir()
    Path("lm/quiz.yaml").write_text(json.dumps(LM_EVAL_TASK))
    questions = ({"id": n, "question": f"Question {n}", "answer": "yes"} for n in range(ITEMS))
    write_records("quiz.jsonl", questions)
    server = Server()
    work = f"A 5-point gap on {ITEMS:,} items, of which a fifth differ"
    yield from made_up_rows(server, work, (0.125, 0.075), [], "better", 10)
    work = "No worse by 2 points, for an equal model with a tenth differing"
    yield from made_up_rows(server, work, (0.05, 0.05), ["--margin", 0.02], "no_worse", 5)
    yield gsm8k_row(server)
