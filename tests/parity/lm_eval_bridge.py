"""`assay run lm-eval:TASK` beside lm-evaluation-harness itself, on one server.

The tasks are in lm_eval_tasks/, and their documents are made up. Every figure must be the same to
the last bit, and so must the standard error of each plain mean, to rounding. One run is killed and
resumed.
"""

import json
import os
import random
import subprocess
from pathlib import Path

from lm_eval_tasks.toy_model import START, ToyModel

import peers
from bench import check_equal, run, write_records

FOLDER = Path(__file__).with_name("lm_eval_tasks")
PROGRAMS = peers.environment("harness")
WORDS = ["the", "a", "cat", "café", "sat", "on", "under", "red", "mat", "tree", "猫", "quickly"]
TEXT_TASKS = ["sums", "votes", "quiz", "last_word", "prose", "copying", "hooked", "mixed", "exam"]
# lm-eval's own command, without the 100,000 resamples of F1 that take it minutes.
LM_EVAL = """
import lm_eval.api.metrics, lm_eval.__main__
lm_eval.api.metrics.bootstrap_stderr = lambda *_, **__: 0.0
lm_eval.__main__.cli_evaluate()
"""
os.environ |= {"HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1", "HF_HOME": "hf"}


def write_documents():
    draw = random.Random(1)

    def text(least, most):
        return " ".join(draw.choices(WORDS, k=draw.randint(least, most)))

    def question():
        return {
            "text": text(4, 11),
            "choices": [text(1, 2), text(1, 3)],
            "label": draw.randrange(2),
        }

    for name, count in ("sums", 60), ("examples", 10):
        pairs = ({"a": draw.randrange(99), "b": draw.randrange(99)} for _ in range(count))
        write_records(f"{name}.jsonl", pairs)
    write_records("quiz.jsonl", (question() for _ in range(50)))
    write_records("blanks.jsonl", (question() for _ in range(23)))
    write_records("prose.jsonl", ({"text": text(20, 5000)} for _ in range(8)))


def by_lm_eval(tasks, model, settings, *options):
    settings = f"model=toy,{settings}"
    options = ["--model", model, "--model_args", settings, "--include_path", FOLDER, *options]
    options += ["--tasks", ",".join(tasks), "--output_path", model]
    run(PROGRAMS / "python", "-c", LM_EVAL, *options)
    return json.loads(max(Path(model).glob("*/results_*.json")).read_text())["results"]


def command(tasks, *options):
    names = [f"lm-eval:{task}" for task in tasks]
    places = ["--include-path", FOLDER, "--python", PROGRAMS / "python", "--base-url", server.url]
    return ["assay", "run", *names, *places, "--model", "toy", "--json", *map(str, options)]


def is_plain_task(label, metric):
    """A group's error is pooled otherwise, and a member has one only for the group's metrics."""
    return not label.startswith("exam") and (label in TEXT_TASKS or metric == "acc")


def check_figures(label, ours, theirs):
    """Returns how many there are."""
    keys = [key for key in theirs if "," in key and "_stderr," not in key]
    wanted = {key.removesuffix(",none").replace(",", "."): key for key in keys}
    values = {name: score["value"] for name, score in ours.items()}
    assert values == {name: theirs[key] for name, key in wanted.items()}, (label, values, theirs)
    for name, key in wanted.items():
        error, shown = ours[name]["stderr"], theirs[key.replace(",", "_stderr,")]
        if name.startswith(("acc", "exact_match", "words_lost")) and is_plain_task(label, name):
            check_equal(error, shown, f"the standard error of {label}'s {name}")
    print(f"{label}: " + ", ".join(f"{name} {value:.6g}" for name, value in values.items()))
    return len(values)


def check_runs(printed, theirs):
    count = 0
    for summary in map(json.loads, printed.splitlines()):
        name = summary["task"].removeprefix("lm-eval:")
        assert summary["complete"]
        for label, own in {name: summary, **summary.get("groups", {})}.items():
            count += check_figures(label, own["metrics"], theirs[label])
            del theirs[label]
    assert not theirs, f"assay gave nothing for {list(theirs)}"
    print(f"all {count} figures are lm-eval's\n", flush=True)


def check_resuming(theirs):
    resumed = command(["sums"], "--api", "completions", "--concurrency", 1, "-o", "resumed")
    server.asked, server.stall_after = 0, 25
    with subprocess.Popen(resumed) as process:
        assert server.stalled.wait(300)
        process.kill()
    server.asked, server.stall_after = 0, None
    server.released.set()
    printed = run(*resumed)
    print(f"killed after 25 replies of 60, the run then asked for {server.asked}")
    assert server.asked == 35
    check_runs(printed, theirs)


write_documents()
server = ToyModel()

address = f"base_url={server.url}/completions,tokenizer_backend=remote"
figures = by_lm_eval(TEXT_TASKS, "local-completions", address)
sums = {"sums": figures["sums"]}
check_runs(run(*command(TEXT_TASKS, "--api", "completions", "--prefix", START)), figures)
check_resuming(sums)

print("as a chat, with a system prompt, 2 examples and 40 documents:")
options = ["--apply_chat_template", "--system_instruction", "Be brief."]
options += ["--num_fewshot", 2, "--limit", 40]
address = f"base_url={server.url}/chat/completions"
figures = by_lm_eval(["sums", "votes"], "local-chat-completions", address, *options)
options = ["--system", "Be brief.", "--num-fewshot", 2, "--limit", 40]
check_runs(run(*command(["sums", "votes"], *options)), figures)
