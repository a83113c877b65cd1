"""The way into and out of textmetrics.score. The metrics have suites of their own."""

import json
import math
import random
import re
import signal
import sys
import threading
import time

import numpy
import pandas
import pytest
from pytest import approx

import textmetrics
from textmetrics import score

PREDICTIONS = ["a b c", "x y", "кот спит"]
REFERENCES = ["a", "z", "кот спит"]
CONTAINERS = [list, tuple, iter, numpy.array, pandas.Series, pandas.Categorical]


def value(metric, *columns, **options):
    return score(*columns, metrics=[metric], **options)[metric]["value"]


@pytest.mark.parametrize("container", CONTAINERS)
def test_texts_in_any_container(container):
    assert value("rouge1", container(PREDICTIONS), container(REFERENCES)) == approx(0.5)


@pytest.mark.parametrize("container", CONTAINERS)
def test_numbers_in_any_container(container):
    assert value("mae", container([1, 2, 6]), container([1.5, 2.0, 2.0])) == approx(1.5)


@pytest.mark.parametrize("dtype", ["?", "u1", "i4", ">i8", "f2", "f4", ">f8", "O"])
def test_arrays_of_any_type_and_stride(dtype):
    predictions = numpy.array([1, 9, 0, 9, 1, 9, 1, 9], dtype)[::2]
    assert value("accuracy", predictions, [1, 0, 0, 1]) == 0.75


@pytest.mark.parametrize(
    "first, second",
    [("abc", "acb"), ([0, 1, 2], [2, 0, 1]), ("aab", "aba"), ([1, 2, 3], [2, 3, 4])],
)
def test_pandas_columns_in_different_orders_are_refused(first, second):
    predictions = pandas.Series(PREDICTIONS, list(first))
    other = pandas.Series(REFERENCES, list(second))
    with pytest.raises(ValueError, match="predictions and references are in different orders"):
        score(predictions, other)
    with pytest.raises(ValueError, match="predictions and group are in different orders"):
        score(predictions, REFERENCES, group=other)


@pytest.mark.parametrize("first, second", [("cab", "cab"), ([0, 1, 2], [7, 2, 0]), ("abc", "xyz")])
def test_pandas_columns_that_agree_or_are_unrelated_go_by_position(first, second):
    columns = pandas.Series(PREDICTIONS, list(first)), pandas.Series(REFERENCES, list(second))
    assert value("rouge1", *columns) == approx(0.5)


def test_the_index_of_samples_must_follow_that_of_items():
    outputs = pandas.Series(["1", "0", "2", "2"], list("aabb"))
    assert value("pass@1", outputs, pandas.Series(["1", "2"], list("ab")), samples=2) == 0.75
    with pytest.raises(ValueError, match="different orders"):
        value("pass@1", outputs, pandas.Series(["2", "1"], list("ba")), samples=2)


@pytest.mark.parametrize("container", [*CONTAINERS, lambda texts: map(str.encode, texts)])
def test_reasoning_is_not_scored(container):
    outputs = ["<think>Берн?</think>Рим", "Oslo<|im_end|>", "<think>Riga", "<answer>Baku</answer>"]
    answers = ["Рим", ["Oslo"], "Riga", "<answer>Baku</answer>"]
    scores = score(container(outputs), answers, "exact_match", per_item=True)
    assert scores["per_item"]["exact_match"] == [1, 1, 0, 1]
    assert value("exact_match", container(outputs), answers, compat=True) == 0.25
    assert value("exact_match", container(outputs), answers, extract="none") == 0.25


CITIES = ["Bern", "Oslo", "Riga"]
# For each extractor: a prediction, its reference, and whether it is right (model-labelled).
EXTRACTIONS = {
    "auto": [("<think>8</think>7", "7", 1), ("so 7", "7", 0)],
    "none": [("<think>8</think>7", "7", 0), ("7", "7", 1)],
    "number": [
        ("<think>Or 9?</think>It costs $1,200.50.", 1200.5, 1),
        ("The answer is 18. I checked it 2 times.", "9 * 2 = 18\n#### 18", 1),
        ("<think>Perhaps 4", 4, 0),
        ("About 0.00001", 1e-05, 1),
        (6.0, [5, "6"], 1),
        ("No idea", 3, 0),
    ],
    "letter": [
        ("The answer is (B).", "B", 1),
        ("Answer: C", 2, 1),
        ("Answer: C", "Riga", 1),
        (1, "B", 1),
        ("The answer is not B", "B", 0),
    ],
    "boxed": [("So \\boxed{1} or rather \\boxed{x+1}", "x+1", 1), ("\\boxed{3}", 4, 0)],
}


@pytest.mark.parametrize("extract", EXTRACTIONS)
def test_extractors_give_the_commands_values(extract, build, run, tmp_path):
    outputs, answers, marks = zip(*EXTRACTIONS[extract], strict=True)
    more = {"choices": CITIES} if extract == "letter" else {}
    metric = "accuracy" if more else "exact_match"
    columns = {role: [cell] * len(outputs) for role, cell in more.items()}
    scores = score(outputs, answers, metric, extract=extract, per_item=True, **columns)
    assert scores["per_item"][metric] == list(marks)
    rows = [{"prediction": p, "reference": r, **more} for p, r, _ in EXTRACTIONS[extract]]
    path = tmp_path / "rows.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    options = ["-m", metric, "--extract", extract, "--json"]
    printed = json.loads(run(build / "assay", "score", path, *options))["metrics"][metric]
    for key in ("value", "ci95", "signature"):
        assert scores[metric][key] == printed[key]


def test_mathematics_with_several_samples():
    halves = [r"<think>2?</think>\boxed{\frac12}", r"\boxed{0.5}", r"\boxed{3}"]
    outputs = [*halves, r"\boxed{4}", r"\boxed{5}", r"\boxed{5.0}"]
    # Two of three are right for the first item, and win its vote; one of three for the second.
    expected = {"": 1 / 2, ":avg@3": 1 / 2, ":maj@3": 1 / 2, ":pass@2": (1 + 2 / 3) / 2}
    for suffix, mean in expected.items():
        assert value(f"math_match{suffix}", outputs, ["1/2", 4], samples=3) == approx(mean)
    votes = ["It is 7.", "7.0", "8", "So 1", "2", "2.00"]
    assert value("maj@3", votes, [7, 2], samples=3, extract="number") == 1


def test_an_output_with_no_answer_has_no_vote():
    outputs = ["No idea.", "No idea.", "It is 12.", "twelve?", "so \\boxed{12}", "so \\boxed{12}"]
    options = {"samples": 3, "per_item": True, "group": ["a", "b"]}
    scores = textmetrics.score(outputs, [12, 12], "accuracy maj@3", extract="number", **options)
    assert list(scores)[:2] == ["accuracy", "maj@3"]
    assert scores["per_item"]["maj@3"] == [1, 1]
    assert scores["per_item"]["accuracy"][0] == approx(1 / 3)
    assert list(scores["groups"]["a"]["metrics"]) == ["accuracy", "maj@3"]
    assert value("math_match", outputs[2:], [12] * 4, extract="boxed") == 0.5
    assert (
        value("math_match", ["\\boxed{5%}", "\\boxed{5 cm}"], ["1/20", "5 km"], extract="boxed")
        == 0.5
    )


def test_extractors_take_arrays_and_samples():
    outputs = [b"It is 3.", b"4", b"I get 5.0", b"5"]
    assert value("pass@1", outputs, numpy.array([3, 5]), extract="number", samples=2) == 0.75
    assert value("mae", outputs, pandas.Series([3.0, 4, 5, 7]), extract="number") == 0.5


@pytest.mark.parametrize(
    "columns, options, message",
    [
        ((["1"], ["1"]), {"extract": "regex"}, "extract must be auto, none, number"),
        ((None, ["1"]), {"extract": "number"}, "extract needs predictions"),
        ((["1", None], ["1", "2"]), {"extract": "number"}, r"predictions\[1\]: the value is None"),
        ((["1"], [math.nan]), {"extract": "number"}, r"references\[0\]: the value is NaN"),
        (([b"\xff"], ["1"]), {"extract": "boxed"}, r"predictions\[0\]: .* not valid UTF-8"),
        (
            (["A"] * 2, ["1", "B"]),
            {"extract": "letter", "choices": [["1", "2"]] * 2},
            "text of choice A",
        ),
    ],
)
def test_extractors_refuse_bad_input(columns, options, message):
    with pytest.raises(ValueError, match=message):
        score(*columns, "exact_match", **options)


def test_a_question_without_references_has_no_answer():
    assert value("squad_f1", ["", "Oslo", ""], [[], [], []]) == approx(2 / 3)
    with pytest.raises(ValueError, match=r"references\[0\]: the list of references is empty"):
        value("exact_match", [""], [[]])


@pytest.mark.parametrize("none", [[], "", [" "]])
def test_thinking_that_is_cut_off_does_not_say_there_is_no_answer(none, build, run, tmp_path):
    outputs = ["<think>It may be", "analysisWe need", "<think>None.</think>\n", "", "<think>Oslo"]
    references, marks = [none] * 4 + [["Oslo"]], [0, 0, 1, 1, 0]
    assert score(outputs, references, "squad_f1", per_item=True)["per_item"]["squad_f1"] == marks
    rows = [{"output": p, "answer": r} for p, r in zip(outputs, references, strict=True)]
    rows += [{"output": blank, "answer": none, "finish_reason": "length"} for blank in ("", None)]
    path = tmp_path / "rows.jsonl"
    path.write_text("".join(json.dumps({"finish_reason": "stop"} | row) + "\n" for row in rows))
    printed = json.loads(run(build / "assay", "score", path, "-m", "squad_em", "--json"))
    assert printed["metrics"]["squad_em"]["value"] == approx(2 / 7)


def test_equals_the_command_line(build, run, tmp_path):
    groups = ["g", "g", "h"]
    rows = zip(PREDICTIONS, REFERENCES, groups, strict=True)
    names = ("prediction", "reference", "topic")
    path = tmp_path / "rows.jsonl"
    path.write_text("".join(json.dumps(dict(zip(names, row, strict=True))) + "\n" for row in rows))
    metrics = "rouge1,rougeLsum,bleu,wer,accuracy"
    options = ["-m", metrics, "--stem", "--group-field", "topic", "--json"]
    printed = json.loads(run(build / "assay", "score", path, *options))
    scores = score(PREDICTIONS, REFERENCES, metrics, stem=True, group=groups)
    assert scores.pop("groups")["g"]["n"] == printed["groups"]["g"]["n"] == 2
    assert list(scores) == list(printed["metrics"])
    for name, ours in scores.items():
        theirs = printed["metrics"][name]
        assert theirs.pop("signature").startswith(ours.pop("signature"))
        assert ours == theirs


def test_settings_reach_the_library():
    assert value("rouge1", ["running"], ["runs"]) == 0
    assert value("rouge1", ["running"], ["runs"], stem=True) == 1
    assert value("rouge1", ["кот"], ["кот"], compat=True) == 0
    assert value("bleu", ["abcd"], ["a b c d"], tokenizer="char") == approx(100)
    assert value("precision", ["a", "a", "b"], ["a", "b", "b"], positive="a") == 0.5
    assert value("precision", [2, 2, 3], [2, 3, 3], positive=3) == 1
    graded = {"retrieved": [["d1", "d2"]], "relevant": [{"d1": 1, "d2": 2}]}
    assert (value("mrr", **graded), value("mrr", **graded, min_grade=2)) == (1, 0.5)


def test_per_item_scores():
    items = score(PREDICTIONS, REFERENCES, ["rouge1"], per_item=True)["per_item"]
    assert items["rouge1"] == approx([0.5, 0, 1])
    assert items["rouge1_precision"] == approx([1 / 3, 0, 1])


def test_rows_may_hold_one_reference_or_several():
    references = ["a", ["x", "b"], "z", ("d",), {"e"}, numpy.array(["y", "f"])]
    items = score(list("abcdef"), references, ["rouge1"], per_item=True)["per_item"]
    assert items["rouge1"] == [1, 1, 0, 1, 1, 1]


def test_further_roles():
    assert value("roc_auc", references=[0, 0, 1, 1], score=[0.1, 0.4, 0.35, 0.8]) == 0.75
    halves = numpy.full((3, 4), math.log(0.5))
    assert value("perplexity", logprobs=halves) == approx(2)
    assert value("perplexity", logprobs=list(halves)) == approx(2)
    assert value("mrr", retrieved=[{7: 0.1, 8: 0.9}, {}], relevant=[{7}, [7]]) == 0.25


def test_samples():
    assert value("pass@2", verdict=[1, 1, 0, 0, 0], samples=5) == approx(0.7)
    assert value("pass@1", verdict=[True, False, False, False], samples=[1, 3]) == 0.5
    assert value("pass@1", ["4", "5", "7", "7"], ["4", "7"], samples=2) == 0.75
    assert value("pass@1", [4, 5, 7, 7], numpy.array([4, 7]), samples=numpy.array([2, 2])) == 0.75


def test_labels_keep_their_identity():
    assert value("accuracy", [1, "cat", 2], ["1", "cat", "dog"]) == approx(2 / 3)
    assert value("accuracy", [True, "cat", 1.0], [1, "cat", 1]) == 1
    large = 2**60
    assert value("mrr", retrieved=[[large, large + 1]], relevant=[[large + 1]]) == 0.5
    assert value("mrr", retrieved=numpy.array([[large, large + 1]]), relevant=[[large + 1]]) == 0.5


def test_undefined_value_is_none_with_a_reason():
    auc = score(references=[1, 1], score=[0.2, 0.9], metrics="roc_auc")["roc_auc"]
    assert auc["value"] is None
    assert auc["reason"]


@pytest.mark.parametrize(
    ("references", "message"),
    [
        (["a"], "references[1] is missing"),
        (["a", "b", "c"], "predictions[2] is missing"),
        (["a", None], "references[1]: the value is None"),
        (["a", ["b", None]], "references[1]: the value is None"),
        (["a", math.nan], "references[1]: the value is NaN"),
        (numpy.array([1, math.nan]), "references[1]: the reference is NaN"),
        (numpy.array([[1, 2], [math.nan, 3]]), "references[1]: the reference is NaN"),
        (numpy.ma.array([1, 2], mask=[False, True]), "references[1]: the value is None"),
        (pandas.Series(["a", None]), "references[1]: "),
        (pandas.Series(["a", None], dtype="string"), "references[1]: "),
        (pandas.Series([1, None], dtype="Int64"), "references[1]: "),
        (["a", object()], "references[1]: expected a text or a number, not object"),
        (["a", [["b"]]], "references[1]: expected a text or a number, not list"),
        (["a", {"b": 1}], "references[1]: dicts are mixed"),
        ([{"a": 1}, {"b": "c"}], "references[1]: expected a number, not str"),
        (["a", "\ud800"], "references[1]: the text holds a lone surrogate"),
        (["a", b"\xff"], "references[1]: "),
        ([1, 10**400], "references[1]: the number is too large"),
    ],
)
def test_bad_cell_is_named(references, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        score(["a", "b"], references)


@pytest.mark.parametrize(
    ("options", "kind", "message"),
    [
        ({"metrics": ["rogue1"]}, ValueError, "rouge1"),
        ({"metrics": [1]}, TypeError, "a metric must be a name"),
        ({"metrics": ["perplexity"]}, ValueError, "logprobs"),
        ({"metrics": ["mae"]}, ValueError, "[0]: "),
        ({"predictions": "ab"}, TypeError, "predictions must be a list"),
        ({"references": {"a", "b"}}, TypeError, "references must be a list"),
        ({"scores": [1, 2]}, TypeError, "no argument 'scores'"),
        ({"jobs": 0}, ValueError, "jobs must be at least 1"),
        ({"samples": 3}, ValueError, "2 rows do not divide"),
        ({"samples": [2, 0]}, ValueError, "samples[1]"),
        ({"samples": [1, 2]}, ValueError, "adds up to 3"),
        (
            {"predictions": list("abcd"), "references": ["a", None], "samples": 2},
            ValueError,
            "references[1]",
        ),
    ],
)
def test_bad_argument_is_explained(options, kind, message):
    with pytest.raises(kind, match=re.escape(message)):
        score(**{"predictions": ["a", "b"], "references": ["a", "b"], **options})


def test_texts_in_other_scripts_equal_their_utf8():
    source = random.Random(1)
    edges = "\0a\x7f\x80\u07ff\u0800\ud7ff\ue000\uffff"
    alphabets = ["кот спит", "猫在睡觉。", "abc", edges, edges + "\U00010000\U0010ffff"]
    lengths = [*range(20), 4095, 4096, 4097] * 40
    texts = ["".join(source.choices(source.choice(alphabets), k=length)) for length in lengths]
    texts += [chr(code) * 3 for code in range(0x10000) if not 0xD800 <= code <= 0xDFFF]
    encoded = [text.encode() for text in texts]
    assert value("exact_match", texts, encoded, compat=True) == 1
    assert value("exact_match", encoded, [[text] for text in texts], compat=True) == 1


@pytest.mark.parametrize(
    ("bad", "cause"), [("ко\ud800т", "surrogate"), ("\udfff", "surrogate"), (b"\xff", "UTF-8")]
)
def test_bad_text_after_another_script_is_named(bad, cause):
    with pytest.raises(ValueError, match=rf"references\[1\]: .*{cause}"):
        score(["кот"] * 3, ["кот", bad, "кот"])


def test_list_that_starts_with_floats_may_hold_anything():
    assert value("perplexity", logprobs=[[-1.0, -2, numpy.float32(-3)], [-2.0]]) == approx(
        math.e**2
    )
    with pytest.raises(ValueError, match=r"logprobs\[1\]: the value is NaN"):
        value("perplexity", logprobs=[[-1.0], [-1.0, math.nan]])


def test_no_reference_is_leaked():
    text = "".join(["a b ", "c"])
    before = sys.getrefcount(text)
    score([text, 1], [[text], text], per_item=True)
    with pytest.raises(ValueError):
        score([text, text], [text, None])
    assert sys.getrefcount(text) == before


def test_other_threads_run_meanwhile():
    texts = ["the quick brown fox " * 100] * 5000
    scoring = threading.Thread(target=score, args=(texts, texts), kwargs={"jobs": 1})
    interval = sys.getswitchinterval()
    # With no forced switch, start() returns only when the new thread gives up the GIL.
    sys.setswitchinterval(1000)
    try:
        scoring.start()
        ran_meanwhile = scoring.is_alive()
        texts.clear()
        scoring.join()
    finally:
        sys.setswitchinterval(interval)
    assert ran_meanwhile


def test_metric_table():
    rows = {row["name"]: row for row in textmetrics.list_metrics()}
    assert rows["wer"]["lower_is_better"] is True
    assert "verdict" in rows["pass@<k>"]["roles"]


def test_import_stays_light(run):
    program = "import sys, textmetrics; print(*sys.modules)"
    assert not {"numpy", "re", "typing"} & set(run(sys.executable, "-S", "-c", program).split())


def test_groups_can_be_averaged() -> None:
    found = score(["a", "b", "b"], ["a"] * 3, "group_mean:accuracy accuracy", group=["x", "y", "y"])
    assert found["group_mean:accuracy"]["value"] == 0.5
    assert found["accuracy"]["value"] == pytest.approx(1 / 3)
    with pytest.raises(ValueError, match="group"):
        score(["a"], ["a"], "group_mean:accuracy")


@pytest.mark.parametrize(
    "argument, hint",
    [
        ("use_stemmer", "write stem=True"),
        ("rouge_types", "write metrics="),
        ("use_aggregator", "per_item=True"),
        ("tokenize", "write tokenizer="),
        ("hyps", "write predictions="),
        ("refs", "transposed=True"),
        ("smooth_method", "default smoothing"),
        ("max_order", "up to 4 words"),
        ("per_items", r"did you mean per_item=\?"),
        ("zebra", "further columns are score"),
    ],
)
def test_other_tools_arguments_get_a_hint(argument, hint):
    with pytest.raises(TypeError, match=f"no argument '{argument}'; .*{hint}"):
        score(**{argument: None})


def test_other_tools_functions_get_a_hint():
    with pytest.raises(AttributeError, match=r'write textmetrics.score\(.*"bleu"\)'):
        textmetrics.corpus_bleu([], [])


# The example in sacreBLEU's README, whose BLEU is 48.53, and 29.44 without the first reference.
OUTPUTS = ["The dog bit the man.", "It wasn't surprising.", "The man had just bitten him."]
SETS = [
    ["The dog bit the man.", "It was not unexpected.", "The man bit him first."],
    ["The dog had bit the man.", "No one was surprised.", "The man had bitten the dog."],
]


def test_sacrebleus_layout_is_read_when_named():
    assert value("bleu", OUTPUTS, SETS, transposed=True) == approx(48.53, abs=0.005)
    fewer = [[None, *SETS[0][1:]], SETS[1]]
    assert value("bleu", OUTPUTS, fewer, transposed=True) == approx(29.44, abs=0.005)
    with pytest.raises(ValueError, match="put None where"):
        score(OUTPUTS, [SETS[0], SETS[1][:2]], transposed=True)


@pytest.mark.parametrize("metric", ["bleu", "brevity_penalty", "chrf", "rougeL", "wer"])
@pytest.mark.parametrize("items, sets", [(3, 1), (3, 2), (1, 2), (2, 2)])
@pytest.mark.parametrize("container", [list, numpy.array])
@pytest.mark.parametrize("samples", [1, 2])
def test_sacrebleus_layout_is_never_misread(metric, items, sets, container, samples):
    outputs = [output for output in OUTPUTS[:items] for _ in range(samples)]
    references = [some[:items] for some in SETS[:sets]]
    with pytest.raises(ValueError, match="transposed=True"):
        score(outputs, container(references), metric, samples=samples)
    by_item = container(list(zip(*references, strict=True)))
    expected = value(metric, outputs, references, samples=samples, transposed=True)
    assert value(metric, outputs, by_item, samples=samples) == expected


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("outputs", [["", ""], ["Yes.", "I cannot say."]])
def test_poor_predictions_leave_a_square_of_references_evident(outputs):
    square = [some[:2] for some in SETS]
    by_item = list(zip(*square, strict=True))
    assert value("chrf", outputs, by_item) == value("chrf", outputs, square, transposed=True)
    with pytest.raises(ValueError, match="can be read in two ways"):
        score(outputs, square, "chrf")


@pytest.mark.filterwarnings("error")
def test_a_square_of_references_that_nothing_resembles_is_read_as_documented():
    square = [["a", "b"], ["c", "d"]]
    with pytest.warns(UserWarning, match="can be read in two ways") as seen:
        assert value("chrf", ["x", "y"], square) == 0
    assert seen[0].filename == __file__
    assert value("chrf", ["x", "y"], square, transposed=False) == 0
    assert value("chrf", ["x", "y"], [["a", "b"], ["b", "d"]]) == 0  # the same either way


def test_progress_changes_no_figure_and_is_reported_on_the_calling_thread():
    seen = []

    def note(done, total):
        seen.append((done, total, threading.get_ident()))

    columns = PREDICTIONS * 4000, REFERENCES * 4000
    assert score(*columns, samples=2, jobs=4, progress=note) == score(*columns, samples=2)
    assert seen[0] == (0, 6000, threading.get_ident()) and seen == sorted(seen)
    assert seen[-1] == (6000, *seen[0][1:]) and {entry[1:] for entry in seen} == {seen[0][1:]}


def test_progress_is_a_line_on_standard_error(capsys, monkeypatch):
    monkeypatch.setattr("textmetrics._progress.QUIET_SECONDS", 0)
    score(PREDICTIONS, REFERENCES, progress=True)
    assert re.fullmatch(r"\rscored 3 of 3 items in \d+ s\n", capsys.readouterr().err)


@pytest.mark.parametrize("progress", [None, True])
def test_ctrl_c_stops_a_long_call(progress):
    rows = 100_000  # minutes of work
    previous = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    start = time.process_time()
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
            score(["ab" * 5000] * rows, ["bc" * 5000] * rows, "osa", compat=True, progress=progress)
    finally:
        signal.signal(signal.SIGVTALRM, previous)
    assert time.process_time() - start < 20


def test_an_exception_in_progress_ends_the_call():
    with pytest.raises(ZeroDivisionError):
        score(PREDICTIONS * 4000, REFERENCES * 4000, progress=lambda done, total: total / done)
