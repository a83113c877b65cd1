"""Saved outputs that show they answer other questions than the task's are refused."""

import hashlib
import json
import subprocess

import pytest

TREES = ["oak", "elm", "red oak", "oak tree"]
GROUPED = 'prompt: "{{q}}"\ngroup: land\nmetrics: [exact_match]\n'
SHUFFLED = (
    'prompt: "{{q}}\\n{{lettered_choices}}"\nmetrics: [accuracy]\n'
    "choices: {list: trees, reference: text, shuffle: true, generate: true}\n"
)
LANDS = [{"q": f"q{i}", "answer": "x", "land": ["fi", "se"][i // 4]} for i in range(8)]
QUIZ = [{"q": f"q{i}", "answer": "elm", "trees": TREES} for i in range(4)]


@pytest.fixture
def score(build, tmp_path):
    def scored(task, items, outputs, *options):
        (tmp_path / "t.yaml").write_text("data: items.jsonl\n" + task)
        for name, rows in ("items", items), ("outputs", outputs):
            (tmp_path / f"{name}.jsonl").write_text("".join(json.dumps(r) + "\n" for r in rows))
        words = [build / "assay", "run", "t.yaml", "--outputs", "outputs.jsonl", "--json", *options]
        done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
        if done.returncode:
            assert done.returncode == 2
            return None, done.stderr
        return next(iter(json.loads(done.stdout)["metrics"].values()))["value"], done.stderr

    return scored


@pytest.mark.parametrize(
    "options", [("--where", '.land == "fi"'), ("--limit", "4"), ("--on-error", "skip")]
)
@pytest.mark.parametrize("land", ["se", "fi", "Finland"])
def test_outputs_of_another_group(score, options, land):
    outputs = [{"id": i, "land": land, "output": "x"} for i in range(4)]
    value, message = score(GROUPED, LANDS, outputs, *options)
    assert value == (None if land == "se" else 1)
    assert ("'land' is 'se'" in message) == (land == "se")


def test_a_group_that_only_the_task_names(score):
    task = "group: land\nmetrics: [exact_match]\ngroup_prompts:\n"
    task += '  fi: {prompt: "{{q}}"}\n  se: {prompt: "{{q}}?"}\n'
    assert "'land' is 'se'" in score(task, LANDS[:4], [{"land": "se", "output": "x"}] * 4)[1]


def test_groups_that_are_numbered_otherwise(score):
    items = [{**item, "land": 1 + i // 4} for i, item in enumerate(LANDS)]
    assert score(GROUPED, items, [{"land": i // 4, "output": "x"} for i in range(8)])[0] == 1


def shuffled(item):
    return sorted(TREES, key=lambda tree: hashlib.sha256(f"{item['q']}\0{tree}".encode()).digest())


def lettered(order, form):
    return "".join(form.format(*pair) for pair in zip("ABCD", order, strict=True))


@pytest.mark.parametrize(
    "shows",
    [
        lambda order: {"choices": order},
        lambda order: {"prompt": "Which?" + lettered(order, " ({}) {}")},
        lambda order: {"sent": [{"role": "user", "content": lettered(order, "{}. {}\n")}]},
    ],
)
@pytest.mark.parametrize("step", [1, -1])
def test_an_order_that_is_shown(score, shows, step):
    orders = [shuffled(item)[::step] for item in QUIZ]
    outputs = [{**shows(order), "output": "ABCD"[order.index("elm")]} for order in orders]
    value, message = score(SHUFFLED, QUIZ, outputs)
    assert value == (1 if step == 1 else None)
    assert ("another order" in message) == (step == -1)
    assert "own shuffle" not in message


def test_a_log_from_when_the_task_shuffled(score):
    outputs = [{"sent": lettered(TREES[::-1], "{}. {}\n"), "output": "C"}] * 4
    task = SHUFFLED.replace("shuffle: true", "shuffle: false")
    assert "another order" in score(task, QUIZ, outputs)[1]


def test_an_order_that_is_not_shown(score):
    outputs = [{"output": "ABCD"[shuffled(item).index("elm")]} for item in QUIZ]
    value, message = score(SHUFFLED, QUIZ, outputs)
    assert (value, message.count("own shuffle")) == (1, 1)


def test_texts_hold_in_any_order(score):
    value, message = score(SHUFFLED, QUIZ, [{"choices": TREES, "output": "elm"}] * 4)
    assert value == 1
    assert "shuffle" not in message


def test_the_limit_that_is_advised_works(score):
    outputs, where = [{"output": "x"}] * 3, ("--where", '.land == "se"')
    assert "use --limit 3" in score(GROUPED, LANDS, outputs, *where, "--limit", "2")[1]
    assert score(GROUPED, LANDS, outputs, *where, "--limit", "3")[0] == 1


def test_texts_for_a_task_that_weighs(score):
    task = 'prompt: "{{q}}"\ncontinuation: land\nmetrics: [accuracy, perplexity]\n'
    assert "log-probabilities" in score(task, [{"q": "a", "land": "b"}], [{"output": "b"}])[1]
