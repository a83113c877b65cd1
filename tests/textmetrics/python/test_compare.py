"""textmetrics.compare, against the command and against figures worked out by hand."""

import json
import math
import random

import numpy
import pandas
import pytest
from pytest import approx

from textmetrics import compare

WORDS = ["the", "cat", "dog", "sat", "ran", "on", "a", "mat", "кот", "running"]


def sentences(seed):
    source = random.Random(seed)
    return [" ".join(source.choices(WORDS, k=source.randint(4, 9))) for _ in range(40)]


def numbers(seed):
    return [f"So it is {number}." for number in random.Random(seed).choices(range(3), k=40)]


@pytest.mark.parametrize(
    "texts, metrics, options, flags",
    [
        (sentences, "rouge1,bleu,chrf,ter,wer,exact_match,length", {}, []),
        (sentences, "rougeL", {"stem": True, "compat": True}, ["--stem", "--compat"]),
        (numbers, "accuracy,f1_macro,math_match,mae", {"extract": "number"}, ["--extract=number"]),
    ],
)
def test_the_figures_are_the_commands(run, build, tmp_path, texts, metrics, options, flags):
    columns = {"old": texts(1), "new": texts(2), "references": texts(3)}
    for name, column in columns.items():
        (tmp_path / f"{name}.txt").write_text("\n".join(column) + "\n")
    files = ["-p", "old.txt", "-p", "new.txt", "-r", "references.txt"]
    printed = run(build / "assay", "score", *files, "-m", metrics, *flags, "--json", cwd=tmp_path)
    expected = json.loads(printed.splitlines()[-1])["metrics"]
    found = compare(*columns.values(), metrics, **options)
    assert list(found) == list(expected)
    for name, test in expected.items():
        del test["verdict"], found[name]["signature"]
        for changes in (test[key] for key in ("gained", "lost") if key in test):
            for item in changes["items"]:
                item["id"] = int(item["id"])
        assert found[name] == test


def test_flags_get_mcnemars_exact_test():
    old, new = [0] * 8 + [1] * 4, [1] * 8 + [0] + [1] * 3
    test = compare(old, new, [1] * 12, "accuracy")["accuracy"]
    assert (test["test"], test["outcome"]) == ("mcnemar", "better")
    assert test["p"] == approx(2 * (1 + 9) / 2**9)
    assert (test["gained"]["count"], test["lost"]["items"]) == (8, [{"id": 8, "base": 1, "new": 0}])


def test_numbers_get_a_paired_t_test():
    test = compare(numpy.zeros(3), iter([1, 2, 6]), iter([0] * 3), "mae", per_item=True)["mae"]
    t = 3 / math.sqrt(7 / 3)
    assert test["p"] == approx(1 - t / math.sqrt(2 + t * t))  # with two degrees of freedom
    assert (test["difference"], test["outcome"], test["lower_is_better"]) == (
        3,
        "inconclusive",
        True,
    )
    assert test["per_item"] == {"base": [0, 0, 0], "new": [1, 2, 6]}


def test_one_item_is_untested():
    test = compare(["a"], ["b"], ["a"], "rouge1")["rouge1"]
    assert (test["outcome"], test["p"], test["ci95"]) == ("untested", None, None)
    assert "at least two" in test["reason"]


def test_a_system_may_be_other_columns_and_have_its_own_samples():
    old, new = {"score": [0.1, 0.4, 0.35, 0.8]}, {"score": [0.1, 0.2, 0.3, 0.4]}
    assert compare(old, new, [0, 0, 1, 1], "roc_auc")["roc_auc"]["difference"] == approx(0.25)
    old, new = {"verdict": [1, 0, 0]}, {"verdict": [1, 1, 1, 0, 0, 0], "samples": 2}
    assert compare(old, new, metrics="pass@1")["pass@1"]["difference"] == approx(1 / 6)


def test_a_mean_of_groups():
    found = compare([1, 1, 1, 0], [1] * 4, [1] * 4, "group_mean:accuracy", group=list("aabb"))
    assert found["group_mean:accuracy"]["difference"] == approx(0.25)


TWO = ["a", "b"]


@pytest.mark.parametrize(
    "old, new, metric, options, message",
    [
        (TWO, ["a", None], "wer", {}, r"^new\[1\]: the value is None"),
        (TWO, ["a"], "wer", {}, r"^new\[1\] is missing"),
        (TWO, "ab", "wer", {}, "new must be a list"),
        (TWO, TWO, "pass@1", {"verdict": [1, 0]}, "each system has its own verdict"),
        ([-1, -2], [-2, -1], "perplexity", {}, r'write compare\({"logprobs"'),
        (TWO, TWO, "sparsity", {"vector": [[0], [1]]}, "each system has its own vector"),
        (TWO, {"verdict": [1, 0]}, "pass@1", {}, "the same columns"),
        (TWO, {"references": TWO}, "wer", {}, "new has the key 'references'"),
        (TWO, TWO, "wer", {"group": TWO}, "group= has no effect"),
        (TWO, TWO, "rouge1", {"use_stemmer": True}, "write stem=True"),
        (pandas.Series(TWO), pandas.Series(TWO, [1, 0]), "wer", {}, "old and new are in different"),
    ],
)
def test_refusals(old, new, metric, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        compare(old, new, ["0", "1"], metric, **options)


def test_progress_runs_once_through_both_systems():
    seen = []
    columns = (sentences(seed) * 100 for seed in range(3))
    compare(*columns, "wer", progress=lambda *counts: seen.append(counts))
    assert seen == sorted(seen) and (2000, 4000) in seen and seen[-1] == (4000, 4000)
