"""`score`, `run` and Python read a multiple-choice file alike, however it names the choices."""

import csv
import json
import random
import subprocess

import pytest

from textmetrics import score

WORDS = ["oak", "elm", "ash", "yew"]
POOLS = [WORDS, ["0", "1", "2", "3"], ["1", "2", "3", "4"], ["B", "C", "N", "A"]]
SPELLINGS = {
    "letter": lambda choices, index: "ABCD"[index],
    "text": lambda choices, index: choices[index],
    "number": lambda choices, index: int(text) if (text := choices[index]).isdigit() else text,
    "index": lambda choices, index: index,
    "digits": lambda choices, index: str(index),
    "from 1": lambda choices, index: str(index + 1),
}
TASK = 'name: mc\ndata: items.jsonl\nprompt: "{{question}}"\nchoices: choices\n'
REFUSED = None


class Routes:
    """Each gives the accuracy, or REFUSED."""

    def __init__(self, build, folder, choices, keys, outputs, suffix="jsonl"):
        self.assay, self.folder, self.file = build / "assay", folder, f"outputs.{suffix}"
        self.choices, self.keys, self.outputs = choices, keys, outputs
        (folder / "mc.yaml").write_text(TASK + "metrics: [accuracy]\n")
        with open(folder / "items.jsonl", "w") as file:
            for i, (listed, key) in enumerate(zip(choices, keys, strict=True)):
                item = {"id": i, "question": f"q{i}", "choices": listed, "answer": key}
                print(json.dumps(item), file=file)
        with open(folder / self.file, "w") as file:
            if suffix == "csv":
                csv.writer(file).writerows([("id", "output"), *enumerate(outputs)])
            else:
                for i, output in enumerate(outputs):
                    print(json.dumps({"id": i, "output": output}), file=file)

    def command(self, *words):
        done = subprocess.run(
            [self.assay, *words, "--json"], cwd=self.folder, capture_output=True, text=True
        )
        self.message = done.stderr
        assert done.returncode == 0 or (done.returncode == 2 and "choice" in done.stderr)
        return (
            REFUSED if done.returncode else json.loads(done.stdout)["metrics"]["accuracy"]["value"]
        )

    def score(self, *options):
        return self.command(
            "score", "-p", self.file, "-r", "items.jsonl", "-m", "accuracy", *options
        )

    def run(self, *options):
        name = "".join(["run", *options])
        return self.command("run", "mc.yaml", "--outputs", self.file, "--name", name, *options)

    def python(self, extract):
        try:
            scores = score(
                self.outputs, self.keys, "accuracy", choices=self.choices, extract=extract
            )
        except ValueError as refusal:
            assert "choice" in str(refusal)
            return REFUSED
        return scores["accuracy"]["value"]

    def commands(self, *options):
        return [
            self.score(*options),
            self.score("--extract", "letter", *options),
            self.run(*options),
        ]

    def all(self):
        return [*self.commands(), self.python("auto"), self.python("letter")]


def draw(source, count):
    """Choices, the right ones, and the ones picked."""
    pools = source.sample(POOLS, source.randint(1, 2))
    choices = [source.sample(source.choice(pools), 4) for _ in range(count)]
    right = [source.randrange(4) for _ in choices]
    return choices, right, [source.choice([index, source.randrange(4)]) for index in right]


def spell(way, choices, indexes):
    return [SPELLINGS[way](*pair) for pair in zip(choices, indexes, strict=True)]


@pytest.mark.parametrize("output_way", SPELLINGS)
@pytest.mark.parametrize("key_way", SPELLINGS)
@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
def test_a_clear_file_gets_its_true_score(suffix, key_way, output_way, build, tmp_path):
    choices, right, picked = draw(random.Random(f"{suffix} {key_way} {output_way}"), 6)
    # These last items show how the file names choices. One output names none.
    choices, right, picked = choices + [WORDS] * 3, right + [0, 3, 1], picked + [0, 3, 1]
    outputs = spell(output_way, choices, picked)[:-1] + ["no idea"]
    marks = [a == b for a, b in zip(right, picked, strict=True)][:-1] + [False]
    routes = Routes(build, tmp_path, choices, spell(key_way, choices, right), outputs, suffix)
    true = pytest.approx(sum(marks) / 9)
    if key_way == output_way == "from 1":  # without a letter to find, they are plain labels
        assert routes.all() == [true, REFUSED, REFUSED, true, REFUSED]
    elif "from 1" in (key_way, output_way):
        assert routes.all() == [REFUSED] * 5
    elif key_way == "number" and REFUSED in (results := routes.all()):
        assert results == [REFUSED] * 5  # such references mix texts and numbers
    elif key_way != "number":
        assert routes.all() == [true] * 5
        assert routes.commands("--limit", "2") == [sum(marks[:2]) / 2] * 3


@pytest.mark.parametrize("seed", range(60))
def test_routes_agree_on_a_file_that_may_be_unclear(seed, build, tmp_path):
    source = random.Random(seed)
    choices, right, picked = draw(source, source.randint(2, 5))
    keys = spell(source.choice(list(SPELLINGS)[:-1]), choices, right)
    outputs = spell(source.choice(list(SPELLINGS)), choices, picked)
    results = Routes(build, tmp_path, choices, keys, outputs).all()
    assert results == [results[0]] * 5


def test_digits_in_a_table_that_fit_two_ways_are_refused(build, tmp_path):
    routes = Routes(build, tmp_path, [["2", "0", "1"]] * 2, ["A", "B"], [0, 1], "csv")
    assert routes.commands() == [REFUSED] * 3
    assert "could be their texts or their indexes" in routes.message
