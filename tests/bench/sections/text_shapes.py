"""Text metrics on other shapes

In memory, on one core, against the fastest peer that gives the same value. The speed is that of
the fastest path, and the ratios are those of AVX-512, AVX2 and the portable path. ROUGE is -1, -2
and -L. Headlines have 10 words, near-identical texts differ in three words of 200, and the
repeated token stands 500 to 800 times.

The rows of `exact_match` show what it costs just to hand the texts to the library, which takes
UTF-8 and checks that it is in NFC. Levenshtein and WER are spared that for texts of up to 256
characters in the common scripts, which they take from Python as code points. Every call gets new
strings, which hold no UTF-8 yet. With one token repeated, the portable path's two-word vectors
leave ROUGE close to its target. The section on the C interface has these rows without Python.
"""

import text_races as races
from bench import Row, check_equal, figure, one_core, pace, side_by_side
from text_inputs import shapes

TARGET = 2
THREE = ["rouge1", "rouge2", "rougeL"]


def contests(shape, texts):
    tokenizer = {"Chinese": "CharacterTokenizer", "Russian": "UnicodeTokenizer"}.get(shape)
    yield "ROUGE", races.rouge_calls(*texts, THREE, tokenizer=tokenizer)
    yield "ROUGE-Lsum", races.rouge_calls(*in_lines(texts), ["rougeLsum"], tokenizer=tokenizer)
    yield "Levenshtein", races.distance_calls(*texts)
    yield "WER", races.wer_calls(*texts)
    yield "BLEU", races.bleu_calls(*texts, chinese=shape == "Chinese")
    yield "chrF", races.chrf_calls(*texts)


def in_lines(texts):
    if isinstance(texts, str):
        return texts.replace(" . ", " .\n").replace("。", "。\n")
    return [in_lines(part) for part in texts]


def row(work, count, ours, peers):
    paths = {path: races.on_path(path, ours) for path in races.PATHS}
    results = side_by_side(paths | peers, budget=0.06)
    own = [results.pop(path) for path in paths if path in results]
    for result in [*own, *results.values()]:
        check_equal(own[0].value, result.value, work)
    speed = pace(own[0].seconds, count, "rows")
    if not results:
        return Row(work, "Python", speed, "none installed", "", f"{TARGET}x", None)
    name = min(results, key=lambda name: results[name].seconds)
    ratios = [results[name].seconds / result.seconds for result in own]
    theirs = f"{name}: {pace(results[name].seconds, count, 'rows')}"
    shown = ", ".join(f"{figure(ratio)}x" for ratio in ratios)
    return Row(work, "Python", speed, theirs, shown, f"{TARGET}x", min(ratios) >= TARGET)


def reading_row(shape, texts):
    seconds = side_by_side({"ours": races.ours(*texts, ["exact_match"])}, 0.06)["ours"].seconds
    speed = pace(seconds, len(texts[0]), "rows")
    return Row(f"`exact_match`, {shape}", "Python", speed, "", "", "", None)


def rows():
    with one_core():
        for shape, texts in shapes():
            for metric, calls in contests(shape, texts):
                yield row(f"{metric}, {shape}", len(texts[0]), *calls)
            if shape in ("headlines", "Chinese", "Russian"):
                yield reading_row(shape, texts)
