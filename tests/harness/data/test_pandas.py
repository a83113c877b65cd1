"""Frames that pandas saves are joined by their index, in every layout."""

import json

import pytest

pandas = pytest.importorskip("pandas")

LAYOUTS = ("columns", "split", "index", "table")
PAIRS = [(each, each) for each in LAYOUTS]
PAIRS += [("columns", "split"), ("split", "table"), ("table", "columns"), ("columns", "csv")]


def save(frame, path, layout):
    path = path.with_suffix(".csv" if layout == "csv" else ".json")
    path.write_text(frame.to_csv() if layout == "csv" else frame.to_json(orient=layout))
    return path


@pytest.mark.parametrize("labels", [range(12), [f"k{7 * i % 12}" for i in range(12)]])
@pytest.mark.parametrize(("ours", "theirs"), PAIRS)
def test_shuffled_outputs_follow_the_index(ours, theirs, labels, build, run, tmp_path):
    words = [f"word{i}" for i in range(12)]
    items = pandas.DataFrame({"answer": words}, labels)
    outputs = pandas.DataFrame({"output": words[:9] + ["no"] * 3}, labels)
    shuffled = save(outputs.sample(frac=1, random_state=4), tmp_path / "outputs", ours)
    files = ["-p", shuffled, "-r", save(items, tmp_path / "items", theirs)]
    printed = json.loads(run(build / "assay", "score", *files, "-m", "exact_match", "--json"))
    assert printed["metrics"]["exact_match"]["value"] == 9 / 12


@pytest.mark.parametrize("name", ["output", None])
def test_a_split_series_follows_its_index(name, build, run, tmp_path):
    outputs = save(pandas.Series(["c", "a", "x"], [2, 0, 1], name=name), tmp_path / "o", "split")
    items = save(pandas.DataFrame({"answer": ["a", "b", "c"]}), tmp_path / "i", "columns")
    printed = run(build / "assay", "score", "-p", outputs, "-r", items, "-m", "accuracy", "--json")
    assert json.loads(printed)["metrics"]["accuracy"]["value"] == pytest.approx(2 / 3)
