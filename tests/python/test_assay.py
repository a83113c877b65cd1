"""The `assay` package. Item i asks for i + i, so expected scores are counted by hand."""

import json
import os
import pickle
import random
import select
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
import pandas
import pyarrow
import pytest

import assay

ITEMS = [{"id": f"q{i}", "q": f"{i} + {i}", "answer": str(2 * i)} for i in range(4)]
SUMS = 'prompt: "{{q}} ="\nmetrics: [exact_match]\n'
CODE = (
    'prompt: "{{q}}"\ntests: {language: python, program: "assert f() == {{answer}}", timeout: 99}'
)
ENDLESS = "def f():\n    while True: pass"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    Path("items.jsonl").write_text("".join(json.dumps(item) + "\n" for item in ITEMS))
    task(SUMS)
    yield
    assert descendants(os.getpid()) == []


def task(keys, name="sums"):
    Path(f"{name}.yaml").write_text(f"data: items.jsonl\n{keys}")
    return f"{name}.yaml"


def descendants(process):
    lists = Path(f"/proc/{process}/task").glob("*/children")
    children = [int(child) for each in lists for child in each.read_text().split()]
    return children + [each for child in children for each in descendants(child)]


def score(summary):
    return summary["metrics"][summary["metric"]]["value"]


def add(prompts):
    return [str(2 * int(prompt.split()[-2])) for prompt in prompts]


# ---- run, compare and leaderboard ----

ROWS = [{"id": "q3", "output": "6"}, *({"id": f"q{i}", "output": "2"} for i in range(3))]


@pytest.mark.parametrize(
    ("data", "outputs"),
    [
        (None, ["0", "1", "4", None]),
        (iter(ITEMS), ROWS),
        (pandas.DataFrame(ITEMS).set_index("id"), pandas.DataFrame(ROWS).set_index("id")["output"]),
        (pyarrow.Table.from_pylist(ITEMS), pandas.DataFrame(ROWS).iloc[::-1]),
        (Path("items.jsonl"), numpy.array([0, 2, 5, 5])),
    ],
)
def test_rows_may_be_in_memory(data, outputs):
    [summary] = assay.run("sums.yaml", data=data, outputs=outputs)
    assert (summary["model"], summary["n"], score(summary)) == ("outputs", 4, 0.5)
    assay.run("sums.yaml", model=add)
    assert len(assay.leaderboard()["boards"]) == 1


def test_results_are_what_the_program_prints_and_convert_to_frames(build, run):
    Path("new.jsonl").write_text("".join(json.dumps(row) + "\n" for row in ROWS))
    runs = assay.run("sums.yaml", outputs={"old": ["0"] * 4, "new": "new.jsonl"})
    assert runs.to_pandas()[["model", "value"]].values.tolist() == [["old", 0.25], ["new", 0.5]]
    comparison = assay.compare(*runs)
    assert comparison == json.loads(
        run(build / "assay", "compare", "sums/old", "sums/new", "--json")
    )
    assert comparison.to_pandas()["difference"].tolist() == [0.25]
    assert assay.leaderboard().to_pandas()["model"].tolist() == ["new", "old"]
    frame = assay.samples(runs[1]).to_pandas().sort_values("id")
    assert frame["scores.exact_match"].tolist() == [0, 1, 0, 1]
    assert score(assay.run("sums.yaml", outputs=[Path("new.jsonl")], limit=2)[0]) == 0.5


def test_values_stay_values():
    os.rename("sums.yaml", "-t.yaml")
    options = {"name": "--help", "results": "-o", "compat": False, "quiet": True}
    [summary] = assay.run("-t.yaml", outputs=ROWS, metrics=["exact_match", "chrf"], **options)
    assert (summary["model"], list(summary["metrics"])) == ("--help", ["exact_match", "chrf"])
    assert summary["run_dir"].startswith("-o/") and not summary["settings"]["compat"]
    [summary] = assay.run("./-t.yaml", model=add, stop=["\\nu", "\n", "-"], extra_body={"k": 1})
    assert summary["sampling"] == {"stop": ["\\nu", "\n", "-"], "k": 1}


@pytest.mark.parametrize(
    ("outputs", "message"),
    [
        ({"task_id": ["q1", "q0"], "completion": ["2", "0"]}, "give columns as a data frame"),
        (pandas.Series({"q3": "6", "q2": "4", "q1": "2", "q0": "0"}), "has no name"),
        ({"m": pandas.DataFrame({"output": list("0246")}).iloc[::-1]}, "has no name"),
        (set("0246"), "not a set"),
        ([(item["id"], item["answer"]) for item in ITEMS], "not a tuple"),
    ],
)
def test_outputs_that_would_be_paired_wrongly_are_refused(outputs, message):
    with pytest.raises(TypeError, match=message):
        assay.run("sums.yaml", outputs=outputs)


def test_a_shuffled_frame_may_hold_both_items_and_outputs():
    frame = pandas.DataFrame(ITEMS).iloc[[2, 0, 3, 1]]
    right = assay.run("sums.yaml", data=frame, outputs=frame["answer"])
    wrong = assay.run("sums.yaml", data=frame, outputs=frame["q"], name="wrong")
    assert assay.compare(wrong, right)["metrics"]["exact_match"]["difference"] == 1


@pytest.mark.parametrize(
    ("options", "kind", "message", "kept"),
    [
        ({"outputs": ROWS, "min": {"exact_match": 0.6}}, assay.GateFailed, "minimum of 0.6", 0.5),
        ({"outputs": ROWS[:1]}, assay.Incomplete, "3 are missing", 1),
        ({"model": lambda _: ["0", None, {}, 6]}, assay.Incomplete, "3 met a fault", 1),
        ({"outputs": [*ROWS, {"id": "x", "output": ""}]}, assay.InputError, "^<outputs>:5: ", None),
        ({"outputs": ROWS, "limt": False}, assay.InputError, "did you mean '--limit'", None),
        ({"outputs": ROWS, "samp": 2}, assay.InputError, "did you mean '--sample'", None),
        ({"model": add, "temperature": [0, 1]}, assay.InputError, "takes one value", None),
    ],
)
def test_a_failure_raises_and_keeps_its_results(options, kind, message, kept):
    with pytest.raises(kind, match=message) as raised:
        assay.run("sums.yaml", **options)
    results = pickle.loads(pickle.dumps(raised.value)).results
    assert (results and score(results[0])) == kept


# ---- A function as the model ----


def test_a_function_gets_batches_on_our_thread_with_examples_and_is_cut_at_stops():
    task(SUMS + 'fewshot: {examples: [{q: 5 + 5}], answer: "10"}\ngeneration: {stop: [";"]}')
    calls = []

    def model(prompts, requests):
        assert threading.current_thread() is threading.main_thread()
        assert {request["temperature"] for request in requests} == {0.5}
        calls.append(prompts)
        return [f"{output};7" for output in add(prompts)]

    [summary] = assay.run("sums.yaml", model=model, n_samples=2, temperature=0.5, concurrency=5)
    assert [len(prompts) for prompts in calls] == [5, 3]
    assert calls[0][0] == "5 + 5 = 10\n\n0 + 0 ="
    assert (summary["model"], summary["counts"]["ok"], score(summary)) == ("model", 8, 1)


def test_a_function_holds_conversations():
    def model(chats):
        return [chat[1]["content"] if chat[1:] else add([chat[0]["content"]])[0] for chat in chats]

    talk = task('turns: ["{{q}} =", "Again?"]\nmetrics: [exact_match]', "talk")
    assert score(assay.run(talk, model=model)[0]) == 1
    tools = task(SUMS + "tools: [{name: add}]", "tools")
    with pytest.raises(TypeError, match="needs a parameter `requests`"):
        assay.run(tools, model=model)


def test_a_function_chooses_by_letter():
    quiz = [{"q": "Which?", "choices": ["x", "y"], "answer": letter} for letter in "ABB"]
    name = task('prompt: "{{q}}"\nchoices: choices\nmetrics: [accuracy]')
    assert score(assay.run(name, data=quiz, model=lambda chats: ["B"] * 3)[0]) == 2 / 3
    with pytest.raises(assay.InputError, match="gives only text"):
        assay.run(name, data=quiz, model=add, api="completions")


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), ZeroDivisionError()])
def test_a_functions_fault_propagates_and_its_outputs_are_never_reused(fault):
    def add(prompts):
        if "2 + 2 =" in prompts:
            raise fault
        return ["wrong"] * len(prompts)

    with pytest.raises(type(fault)) as raised:
        assay.run("sums.yaml", model=add, concurrency=2)
    assert raised.value is fault
    assert score(assay.run("sums.yaml", model=globals()["add"])[0]) == 1


def test_a_function_must_answer_every_prompt():
    with pytest.raises(ValueError, match="3 outputs for 4 prompts"):
        assay.run("sums.yaml", model=lambda prompts: prompts[1:])
    with pytest.raises(TypeError, match="not a set"):
        assay.run("sums.yaml", model=lambda prompts: set(add(prompts)))


def test_prompts_that_come_back_with_the_outputs_are_not_scored():
    def plain(prompts):
        return [f"{prompt} 0" for prompt in prompts]

    def chat(form):
        return lambda chats: [form.format(each[-1]["content"]) for each in chats]

    for options in ({"model": plain}, {"model": chat("user\n{}\nassistant\n0"), "api": "chat"}):
        with pytest.raises(assay.Error, match="repeats its prompt"):
            assay.run("sums.yaml", **options)
    assert (
        score(assay.run("sums.yaml", model=chat("{} 0"), api="chat", extract="number")[0]) == 0.25
    )
    assert score(assay.run("sums.yaml", data=[{"q": "x", "answer": "x ="}], model=list)[0]) == 1


def test_empty_outputs_to_plain_prompts_get_a_hint(capfd):
    assert score(assay.run("sums.yaml", model=lambda _: ["0", "", "", ""])[0]) == 0.25
    assert "3 of the first 4 outputs are empty" in capfd.readouterr().err


# ---- Grader ----


def test_a_grader_gives_the_scores_of_a_run():
    chance = random.Random(1)
    words = [
        "0",
        "2",
        "4",
        "6",
        "\\boxed{2}",
        "\\boxed{4.0}",
        "so",
        "<think>",
        "</think>",
        "é",
        "\n",
    ]
    items = [{"id": i, "answer": chance.choice(words[:4])} for i in range(300)]
    outputs = [" ".join(chance.choices(words, k=chance.choice([0, 1, 3, 400]))) for _ in items]
    metrics = "metrics: [math_match, exact_match, rougeL, chrf, brief]\n"
    name = task(metrics + "scorers: {brief: {check: words, max: 2}}")
    [summary] = assay.run(name, data=items, outputs=outputs)
    expected = {int(sample["id"]): sample["scores"] for sample in assay.samples(summary)}
    order = chance.choices(range(len(items)), k=1000)
    with assay.Grader(name, data=items) as grader:
        scores = grader.grade(numpy.array(order), [outputs[i] for i in order])
    assert scores == [expected[i] for i in order]


def test_a_failed_scorer_is_never_a_score_of_0():
    Path("mine.py").write_text("def grade(output, item): return {'a': 1 / int(output), 'b': True}")
    name = task('scorers: {mine: {python: "mine.py:grade"}}')
    with assay.Grader(name) as grader:
        with pytest.raises(assay.Incomplete, match="(?s)number 0, for 'q0': .*ZeroDivisionError"):
            grader.grade(["q0"], ["0"])
        assert grader.reward(["4"], ["q0"]) == [0.25]
        with pytest.raises(assay.Incomplete, match="'x': no item has the id") as raised:
            grader.grade(["q0", "x", "q1"], ["2", "1", "0"])
    assert raised.value.results == [{"mine.a": 0.5, "mine.b": 1}, None, None]


def test_a_grader_serves_a_trainer():
    with assay.Grader("sums.yaml", on_error="skip") as grader:
        assert grader.prompts()[1] == {"id": "q1", "prompt": "1 + 1 ="}
        chats = [[{"role": "assistant", "content": text}] for text in "233"]
        rewards = grader.reward(prompts=[], completions=chats, id=["q1", "q1", "x"], other=None)
        assert (str(rewards), grader.grade([], [])) == ("[1.0, 0.0, None]", [])
    with pytest.raises(ValueError, match="closed"):
        grader.grade(["q1"], ["2"])
    with pytest.raises(assay.InputError, match="--stem has no effect"):
        assay.Grader("sums.yaml", stem=True)


@pytest.mark.parametrize(
    ("metrics", "rewards"),
    [
        ("wer,exact_match", "[0.0, -0.5]"),
        ("exact_match,wer", "[1.0, 0.0]"),
        ("f1_macro,rougeL,rouge1", "[1.0, 0.5]"),
    ],
)
def test_the_better_output_gets_the_higher_reward(metrics, rewards):
    with assay.Grader("sums.yaml", data=[{"q": "", "answer": "a b"}], metrics=metrics) as grader:
        assert str(grader.reward(["a b", "a c"], [0, 0])) == rewards


def test_an_undefined_reward_raises():
    grader = assay.Grader("sums.yaml", metrics="distinct2")
    with grader, pytest.raises(assay.Incomplete, match="number 1, .* undefined") as raised:
        grader.reward(["a b", "a"], ["q0", "q0"])
    assert raised.value.results == [1, None]


def grades_rightly(grader, seed):
    chance = random.Random(seed)
    for _ in range(20):
        pairs = [(chance.randrange(4), chance.randrange(8)) for _ in range(chance.randrange(9))]
        rewards = grader.reward([str(b) for _, b in pairs], [f"q{a}" for a, _ in pairs])
        if rewards != [2 * a == b for a, b in pairs]:
            return False
    return True


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_grader_survives_threads_forks_pickling_and_the_programs_death():
    with assay.Grader("sums.yaml", data=ITEMS) as grader, ThreadPoolExecutor(4) as pool:
        os.chdir("/")
        threads = pool.map(grades_rightly, [grader] * 8, range(8))
        if (child := os.fork()) == 0:
            try:
                with grader:
                    os._exit(not grades_rightly(grader, 8))
            finally:
                os._exit(2)
        assert all(threads) and os.waitpid(child, 0)[1] == 0
        with pickle.loads(pickle.dumps(grader)) as copy:
            assert grades_rightly(copy, 9)
        [program] = descendants(os.getpid())
        os.kill(program, signal.SIGKILL)
        os.waitid(os.P_PID, program, os.WEXITED | os.WNOWAIT)
        assert grades_rightly(grader, 10)


def ticks(processes):
    """The CPU time that they have used."""
    stats = [Path(f"/proc/{each}/stat").read_text().rpartition(")")[2] for each in processes]
    return sum(int(stat.split()[11]) for stat in stats)


def watch_endless_answer(program, idle):
    """Waits until the answer has run a while, and returns a descriptor for each process."""
    while ticks(running := descendants(program)) < idle + 10:
        time.sleep(0.02)
    return [os.pidfd_open(each) for each in [program, *running]]


def assert_all_end(descriptors):
    for each in descriptors:
        assert select.select([each], [], [], 60)[0]
        os.close(each)


def test_a_grader_is_usable_after_ctrl_c():
    def interrupt():
        running = watch_endless_answer(program, idle)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return running

    with assay.Grader(task(CODE), jobs=1) as grader, ThreadPoolExecutor(1) as pool:
        assert grader.grade(["q1"], ["def f(): return 2"]) == [{"pass@1": 1}]
        program, *sandbox = descendants(os.getpid())
        idle = ticks(sandbox)
        before = signal.signal(signal.SIGINT, signal.default_int_handler)
        running = pool.submit(interrupt)
        with pytest.raises(KeyboardInterrupt):
            grader.grade(["q1", "q1"], [ENDLESS, "def f(): return 2"])
        signal.signal(signal.SIGINT, before)
        assert_all_end(running.result())
        assert grader.reward(["def f(): return 4", "def f(): return 3"], ["q2", "q2"]) == [1, 0]


TRAINER = f"""
import assay, os, sys
grader = assay.Grader("sums.yaml", jobs=1)
grader.grade(["q1"], ["def f(): return 2"])
if (worker := os.fork()) == 0:
    sys.stdin.read()
    os._exit(0)
print(worker, flush=True)
os.kill(os.getpid(), {signal.SIGSTOP})
grader.grade(["q1"], [{ENDLESS!r}])
"""


def test_nothing_outlives_a_killed_trainer_whose_worker_lives_on():
    task(CODE)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", TRAINER], **pipes) as trainer:
        worker = int(trainer.stdout.readline())
        os.waitid(os.P_PID, trainer.pid, os.WSTOPPED)
        program, *sandbox = (each for each in descendants(trainer.pid) if each != worker)
        idle = ticks(sandbox)
        trainer.send_signal(signal.SIGCONT)
        running = watch_endless_answer(program, idle)
        trainer.kill()
        assert_all_end(running)
