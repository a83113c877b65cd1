"""Short strings reach the edit metrics as they lie, or as code points. Bytes never do."""

import random
import unicodedata

import pytest

from textmetrics import score

METRICS = ["levenshtein", "edit_similarity", "osa", "wer", "cer"]
SCRIPTS = ["ab c", "猫在垫子上，。 ", "котспиё  ", "한국어 かなー", "مرحبا אב", "αβγ é\n"]
ODD = [
    "e\u0301",
    "и\u0306",
    "\u3000",
    "\xa0",
    "\t",
    "\0",
    "😀",
    "\U00014e00",
    "\uf900",
    "<",
    " ",
    "]",
]
WRAPPED = ["<think>猫</think>{}", "{}</s>", "{}[EOS]", "◁think▷{}", "analysis{}assistantfinal{}"]


def text(source, letters):
    length = source.choice([0, 1, 3, 7, 8, 9, 30, 63, 64, 65, 128, 129, 192, 255, 256, 257])
    characters = source.choices(letters, k=length)
    if source.random() < 0.2:
        characters.insert(source.choice([0, length // 2, length]), source.choice(ODD))
    found = "".join(characters)
    return source.choice(WRAPPED).format(found, found) if source.random() < 0.05 else found


def columns(seed, rows):
    source = random.Random(seed)
    predictions, references = [], []
    for row in range(rows):
        letters = source.choice(SCRIPTS) if source.random() < 0.1 else SCRIPTS[row * 6 // rows]
        prediction = text(source, letters)
        near = prediction[:20] + text(source, letters)[:9] + prediction[22:]
        predictions.append(prediction)
        references.append([near, text(source, letters)][source.randrange(2) :][: 1 + seed % 2])
    return predictions, references


def distance(a, b):
    above = list(range(len(b) + 1))
    for i, x in enumerate(a):
        row = [i + 1]
        for j, y in enumerate(b):
            row.append(min(above[j] + (x != y), above[j + 1] + 1, row[j] + 1))
        above = row
    return above[-1]


@pytest.fixture(params=["avx512", "avx2", "portable"], autouse=True)
def path(request, monkeypatch):
    monkeypatch.setenv("ASSAY_ISA", request.param)
    try:
        score(["a"], ["b"], "osa")
    except ValueError:
        pytest.skip(f"this processor has no {request.param}")


@pytest.mark.parametrize("seed, rows", [(0, 600), (1, 600), (2, 7), (3, 12)])
def test_strings_score_as_their_bytes_do_one_at_a_time(seed, rows):
    predictions, references = columns(seed, rows)
    expected = {name: [] for name in METRICS}
    for prediction, some in zip(predictions, references, strict=True):
        encoded = [prediction.encode()], [[each.encode() for each in some]]
        for name, values in score(*encoded, METRICS, per_item=True)["per_item"].items():
            expected[name] += values
    for _ in ("new strings", "those that now hold their UTF-8"):
        assert score(predictions, references, METRICS, per_item=True)["per_item"] == expected
        for name in METRICS:
            found = score(predictions, references, name, per_item=True, jobs=1)
            assert found["per_item"][name] == expected[name]
        score(predictions, references, "contains")
    mixed = [*predictions[:-1], predictions[-1].encode()]
    assert score(mixed, references, METRICS, per_item=True)["per_item"] == expected


def test_distances_equal_the_full_table():
    predictions, references = columns(4, 36)
    found = score(predictions, references, "levenshtein", per_item=True, extract="none")
    pairs = zip(predictions, references, strict=True)
    texts = ([unicodedata.normalize("NFC", text) for text in (a, b)] for a, (b,) in pairs)
    assert found["per_item"]["levenshtein"] == [distance(*pair) for pair in texts]
