"""Asking a model

The server is the tests' fake model on a loopback port, and shares the machine's cores. Each
harness sends the same sums as chat requests, 64 at a time, and must report the same accuracy. A
rate is the extra requests of a long run over its extra time, so that start-up, which takes the
peers several seconds, is left out. The ideal rate with a delay is the concurrency over the delay,
and that row times the whole command.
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
FEW = 8
OFFLINE = {"OPENAI_API_KEY": "none", "HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1"}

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
    options = ["--model", "local-chat-completions", "--model_args", settings]
    options += ["--tasks", "lm/sums.yaml", "--apply_chat_template", "--output_path", "lm"]
    run(peers.environment("harness") / "lm_eval", *options, env=OFFLINE | {"HF_HOME": "lm"})
    latest = max(Path("lm").glob("*/results_*.json"))
    return json.loads(latest.read_text())["results"]["sums"]["exact_match,sum"]


def by_inspect(url):
    python = peers.environment("harness") / "python"
    return float(run(python, "-c", INSPECT_SCRIPT, url, CONCURRENCY, env=OFFLINE))


def seconds_for(harness, count, *arguments):
    write_sums(count)
    result = timed(lambda: harness(*arguments))
    check_equal(ACCURACY, result.value, harness.__name__)
    return result.seconds


def seconds_a_request(harness, count, url):
    # The first run also fills the caches of files and bytecode.
    start_up = min(seconds_for(harness, FEW, url) for _ in range(2))
    return (seconds_for(harness, FEW + count, url) - start_up) / count


def rate_rows(url):
    ours = seconds_a_request(by_assay, 50_000, url)
    for name, harness, count in [("lm-eval", by_lm_eval, 6000), ("inspect-ai", by_inspect, 300)]:
        try:
            theirs = {name: seconds_a_request(harness, count, url)}
        except Unavailable as cause:
            print(f"skipped {name}: {cause}", file=sys.stderr)
            continue
        yield speedup(
            "Chat requests, no delay", "command", ours, theirs, target=20, count=1, unit="requests"
        )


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
