"""Asking a model

The server is the tests' fake model on a loopback port, and shares the machine's cores. Each
harness sends the same sums as chat requests, 64 at a time, and must report the same accuracy. The
first rows time the whole command on a task of GSM8K's size. The steady rate leaves out start-up,
which takes the peers seconds: it is a long run's extra requests over its extra time. With a delay,
the ideal rate is the concurrency over the delay, and the whole command is timed.

At its steady rate assay shares the two cores with the server, and its time is spread over libcurl,
jansson and system calls, with no one step to remove.
"""

import contextlib
import json
import subprocess
import sys
from pathlib import Path

import peers
from bench import (
    Unavailable,
    assay,
    bound,
    check_equal,
    peak_megabytes,
    run,
    speedup,
    timed,
    write_records,
)

CONCURRENCY = 64
ACCURACY = 0.75  # the fake model is out by one on every fourth sum
USUAL_SIZE, LONG_RUN = 1320, 20_000

TASK = {
    "name": "sums",
    "data": "sums.jsonl",
    "prompt": "{{question}}",
    "reference": "answer",
    "extract": {"pattern": r"It is (\d+)"},
    "generation": {"max_tokens": 20},
    "metrics": ["exact_match"],
}
LM_EVAL_TASK = {
    "task": "sums",
    "dataset_path": "json",
    "dataset_kwargs": {"data_files": {"test": "sums.jsonl"}},
    "test_split": "test",
    "output_type": "generate_until",
    "doc_to_text": "question",
    "doc_to_target": "answer",
    "generation_kwargs": {"max_gen_toks": 20},
    "filter_list": [
        {
            "name": "sum",
            "filter": [
                {"function": "regex", "regex_pattern": r"It is (\d+)"},
                {"function": "take_first"},
            ],
        }
    ],
    "metric_list": [{"metric": "exact_match", "aggregation": "mean", "higher_is_better": True}],
}
INSPECT_SCRIPT = r"""
import sys
from inspect_ai import Task, eval
from inspect_ai.dataset import FieldSpec, json_dataset
from inspect_ai.scorer import pattern

items = json_dataset("sums.jsonl", FieldSpec(input="question", target="answer"))
log, = eval(
    Task(dataset=items, scorer=pattern(r"It is (\d+)")), model="openai-api/openai/m",
    model_base_url=sys.argv[1], max_connections=int(sys.argv[2]), max_tokens=20, display="none",
)
print(log.results.scores[0].metrics["accuracy"].value)
"""


@contextlib.contextmanager
def server(delay_ms):
    command = ["fake-server", str(delay_ms)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield process.stdout.readline().decode().strip() + "/v1"


def write_sums(count):
    sums = ({"question": f"What is {n} + 1?", "answer": str(n + 1)} for n in range(count))
    write_records("sums.jsonl", sums)


def command(url, concurrency):
    return ["run", "sums.json", "--base-url", url, "--model", "m", "--concurrency", concurrency]


def by_assay(url, concurrency=CONCURRENCY):
    return assay(*command(url, concurrency))["metrics"]["exact_match"]["value"]


def by_lm_eval(url):
    settings = f"model=m,base_url={url}/chat/completions,num_concurrent={CONCURRENCY}"
    options = ["--tasks", "lm/sums.yaml", "--apply_chat_template"]
    return peers.lm_eval("local-chat-completions", settings, *options)["sums"]["exact_match,sum"]


def by_bridge(url):
    options = ["--python", peers.environment("harness") / "python", "--concurrency", CONCURRENCY]
    options += ["--base-url", url, "--model", "m"]
    summary = assay("run", "lm-eval:lm/sums.yaml", *options, env=peers.OFFLINE)
    return summary["metrics"]["exact_match.sum"]["value"]


def by_inspect(url):
    python = peers.environment("harness") / "python"
    return float(run(python, "-c", INSPECT_SCRIPT, url, CONCURRENCY, env=peers.OFFLINE))


def seconds_for(harness, count, *arguments):
    write_sums(count)
    result = timed(lambda: harness(*arguments))
    check_equal(ACCURACY, result.value, harness.__name__)
    return result.seconds


def rate_row(work, ours, name, theirs, count):
    peer = {name: theirs}
    return speedup(work, "command", ours, peer, target=20, count=count, unit="requests")


def rate_rows(url):
    ours = min(seconds_for(by_assay, USUAL_SIZE, url) for _ in range(3))
    work = f"{USUAL_SIZE:,} chat requests, no delay"
    try:
        lm_eval = seconds_for(by_lm_eval, USUAL_SIZE, url)
        yield rate_row(work, ours, "lm-eval", lm_eval, USUAL_SIZE)
        yield rate_row(
            work, ours, "inspect-ai", seconds_for(by_inspect, USUAL_SIZE, url), USUAL_SIZE
        )
        bridged = seconds_for(by_bridge, USUAL_SIZE, url)
        yield speedup(
            "The same, as an lm-eval: task", "command", bridged, {"lm-eval": lm_eval}, target=1
        )
        size = USUAL_SIZE + LONG_RUN
        ours_extra = seconds_for(by_assay, size, url) - ours
        lm_eval_extra = seconds_for(by_lm_eval, size, url) - lm_eval
        yield rate_row("Steady rate, no delay", ours_extra, "lm-eval", lm_eval_extra, LONG_RUN)
    except Unavailable as cause:
        print(f"skipped the other harnesses: {cause}", file=sys.stderr)


def rows():
    Path("sums.json").write_text(json.dumps(TASK))
    Path("lm").mkdir()
    Path("lm/sums.yaml").write_text(json.dumps(LM_EVAL_TASK))
    with server(0) as url:
        yield from rate_rows(url)
        write_sums(100_000)
        megabytes = peak_megabytes("assay", *command(url, CONCURRENCY))
        yield bound("Memory for 100,000 requests", "command", megabytes, "MB", at_most=100)
    with server(200) as url:
        rounds = 40
        share = 100 * rounds * 0.2 / seconds_for(by_assay, 512 * rounds, url, 512)
        work = "Share of the ideal rate, 200 ms delay, 512 in flight"
        yield bound(work, "command", share, "%", at_least=95)
