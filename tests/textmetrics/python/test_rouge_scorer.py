"""RougeScorer against hand calculations. `./dev parity python` compares it with rouge-score."""

import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from pytest import approx

from textmetrics import RougeScorer, Score, rouge_scorer


class Characters:
    def tokenize(self, text):
        return list(text)


def test_target_comes_first():
    scores = rouge_scorer.RougeScorer(["rouge2", "rouge1"]).score("a b", prediction="a b c d")
    assert scores == {"rouge2": approx((1 / 3, 1, 0.5)), "rouge1": approx((0.5, 1, 2 / 3))}
    assert type(scores["rouge1"]) is Score
    assert scores["rouge1"]._asdict() == approx({"precision": 0.5, "recall": 1, "fmeasure": 2 / 3})


def test_stemming_bytes_and_empty_texts():
    scorer = RougeScorer(["rouge1"], True)
    assert scorer.score(b"running", "runs")["rouge1"] == (1, 1, 1)
    assert scorer.score("", "")["rouge1"] == (0, 0, 0)


def test_each_type_picks_its_best_target():
    scores = RougeScorer(["rouge1", "rouge2"]).score_multi(iter(["c b a", "a b"]), "a b c")
    assert scores == {"rouge1": (1, 1, 1), "rouge2": approx((0.5, 1, 2 / 3))}


@pytest.mark.parametrize(("compat", "cyrillic", "swapped"), [(False, 1, 1), (True, 0, 0.5)])
def test_compat_keeps_the_quirks(compat, cyrillic, swapped):
    scorer = RougeScorer(["rougeLsum"], compat=compat)
    assert scorer.score("кот", "кот")["rougeLsum"].fmeasure == cyrillic
    assert scorer.score("Cats nap. Dogs run.", "Dogs run. Cats nap.")["rougeLsum"][2] == swapped


def test_own_tokenizer_sees_whole_texts_and_sentences():
    scorer = RougeScorer(["rouge1", "rougeLsum"], use_stemmer=True, tokenizer=Characters())
    scores = scorer.score("A!\nb", "b\na!")
    assert scores == {"rouge1": (0.75, 0.75, 0.75), "rougeLsum": approx((2 / 3, 2 / 3, 2 / 3))}
    assert scorer.score_multi([b"x", "y"], "y")["rouge1"].fmeasure == 1


def test_split_summaries_asks_nltk_only_for_compat(monkeypatch):
    monkeypatch.setitem(sys.modules, "nltk", SimpleNamespace(sent_tokenize=lambda t: t.split("|")))
    for compat, expected in (True, 1), (False, 0.5):
        scorer = RougeScorer(["rougeLsum"], split_summaries=True, compat=compat)
        assert scorer.score("a b|c d", "c d|a b")["rougeLsum"].fmeasure == expected


def test_scorer_and_scores_survive_pickling():
    scorer = pickle.loads(pickle.dumps(RougeScorer(["rouge1"], use_stemmer=True, compat=True)))
    scores = pickle.loads(pickle.dumps(scorer.score("running кот", "runs")))
    assert scores["rouge1"].fmeasure == 1


def test_threads_may_share_a_scorer():
    scorer = RougeScorer(["rouge1"])
    with ThreadPoolExecutor(4) as pool:
        recalls = pool.map(lambda n: scorer.score("a " * n, "a")["rouge1"].recall, range(1, 500))
    assert list(recalls) == approx([1 / n for n in range(1, 500)])


@pytest.mark.parametrize(("name", "message"), [("rougel1", "rouge"), ("wer", "not a ROUGE type")])
def test_bad_type_is_refused(name, message):
    with pytest.raises(ValueError, match=message):
        RougeScorer([name])


def test_bad_text_is_refused_and_the_scorer_lives_on():
    scorer = RougeScorer(["rouge1"])
    with pytest.raises(ValueError, match="prediction: the value is None"):
        scorer.score("a", None)
    with pytest.raises(ValueError, match="target: "):
        scorer.score(b"\xff", "a")
    with pytest.raises(ValueError, match="target: "):
        scorer.score_multi([], "a")
    with pytest.raises(TypeError, match="list of texts"):
        scorer.score_multi("a", "a")
    with pytest.raises(ValueError, match="not None"):
        RougeScorer(["rouge1"], tokenizer=Characters()).score(None, "a")
    assert scorer.score("a", "a")["rouge1"].fmeasure == 1


@pytest.mark.parametrize("tokenizer", [None, SimpleNamespace(tokenize=str.split)])
def test_reasoning_is_scored_only_with_compat(tokenizer):
    output = "<think> cats </think> dogs run"
    scorer = RougeScorer(["rouge1"], tokenizer=tokenizer)
    assert scorer.score("dogs run", output)["rouge1"] == (1, 1, 1)
    assert scorer.score_multi(["cats", "dogs run<|im_end|>"], output)["rouge1"] == (1, 1, 1)
    whole = RougeScorer(["rouge1"], tokenizer=tokenizer, compat=True)
    assert whole.score("dogs run", output)["rouge1"].precision == 0.4
