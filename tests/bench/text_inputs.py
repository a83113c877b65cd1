"""Texts of many shapes, as predictions and a list of references for each."""

import random
import re

from bench import lines, records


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


def summaries_of_sources(count):
    """The articles are not at hand, so a source is an article's reference summary among others."""
    highlights = lines("cnndm/reference.txt")
    sources = [" ".join(highlights[max(i - 6, 0) : i + 6]) for i in range(count)]
    return lines("cnndm/simcls.txt")[:count], sources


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
