"""The settings of BLEU and TER, and the source column, from Python."""

from pytest import approx, raises

from textmetrics import compare, score


def test_settings_reach_the_library():
    assert score(["A b c d"], ["a B c d"], "bleu", lowercase=True)["bleu"]["value"] == approx(100)
    for options in ("case_sensitive,no_punct", ["case_sensitive", "no_punct"]):
        assert score(["A b!"], ["a b"], "ter", ter_options=options)["ter"]["value"] == approx(50)


def test_lowercase_is_refused_where_nothing_heeds_it():
    with raises(ValueError, match="lowercase=True has no effect"):
        score(["A b"], ["a b"], "wer", lowercase=True)
    with raises(ValueError, match="lowercase=True has no effect"):
        compare(["A b"], ["a B"], ["a b"], "cer", lowercase=True)
    assert score(["A b"], ["a b"], "wer,chrf", lowercase=True)["chrf"]["value"] == approx(100)


def test_metrics_against_a_source_have_no_better_direction():
    old, new, sources = ["a x"] * 9, ["a b"] * 8 + ["a x"], ["a b c"] * 9
    assert score(old, None, "coverage", source=sources)["coverage"]["value"] == approx(0.5)
    test = compare(old, new, None, "coverage", source=sources)["coverage"]
    assert (test["outcome"], test["lower_is_better"]) == ("higher", None)
