"""Text metrics on other shapes

In memory, on one core, against the fastest peer that gives the same value. The speed is that of
the fastest path, and the ratios are those of AVX-512, AVX2 and the portable path. ROUGE is -1, -2
and -L. Headlines have 10 words, near-identical texts differ in three words of 200, and the
repeated token stands 500 to 800 times.

The rows of `exact_match` show what it costs just to hand the texts to the library: Python turns
each string into UTF-8, which the library checks and puts in NFC. RapidFuzz reads Python's strings
as they are, so on short texts that cost is much of its whole time.
"""

import random
import re

import text_races as races
from bench import Row, check_equal, figure, lines, one_core, pace, records, side_by_side

TARGET = 2
THREE = ["rouge1", "rouge2", "rougeL"]


def single(predictions, references):
    return list(predictions), [[text] for text in references]


def joined(texts, words, count):
    stream = " ".join(texts).split()
    return [" ".join(stream[i * words : (i + 1) * words]) for i in range(count)]


def with_typos(text, source):
    words = text.split()
    for _ in range(3):
        words[source.randrange(len(words))] = "typo"
    return " ".join(words)


def only(pattern, texts):
    """Without digits and Latin letters, which the peers' tokenisers split in other ways."""
    return [" ".join(re.sub(f"[^{pattern}]", " ", text).split()) or "," for text in texts]


def shapes():
    source = random.Random(1)
    summaries, highlights = lines("cnndm/simcls.txt"), lines("cnndm/reference.txt")
    both = summaries, highlights
    yield "headlines", single(*([" ".join(t.split()[:10]) for t in texts[:5000]] for texts in both))
    yield "10,000 words", single(*(joined(texts, 10_000, 1) for texts in both))
    files = "wmt22/en-zh.Online-A.txt", "wmt22/en-zh.refA.txt"
    yield "Chinese", single(*(only("一-龥，。", lines(name)) for name in files))
    russian = records("multilingual/ru.jsonl")
    fields = [[row[field] for row in russian] for field in ("prediction", "reference")]
    fields[0][0] = fields[1][0]  # with no 4-gram in common, bleuscore's smoothing would differ
    turned = ([text[i:] + text[:i] for i in range(8) for text in texts] for texts in fields)
    yield "Russian", single(*(only("а-яё", texts) for texts in turned))
    yield "16 references", (summaries[:100], [highlights[i::100][:16] for i in range(100)])
    yield (
        "one token repeated",
        single(
            ("the " * (500 + i) + "end" for i in range(50)),
            ("an " + "the " * (750 + i) + "close" for i in range(50)),
        ),
    )
    originals = joined(summaries, 200, 300)
    yield "near-identical", single((with_typos(text, source) for text in originals), originals)
    yield "unrelated", single(summaries[:1000], highlights[1000:2000])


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
