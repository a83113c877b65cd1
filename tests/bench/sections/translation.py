"""Translation edit rate, and the wording of summaries

In memory, on one core. TER scores the WMT22 translations, and for Chinese the first 200 of them, by
character. The wording metrics score CNN/DailyMail summaries, each against a source of about 700
words that is made of its own and other reference summaries.
"""

from collections import Counter
from itertools import pairwise
from statistics import fmean

import summ_eval_stats
import text_races as races
import textmetrics
from bench import lines, one_core, race
from text_inputs import single, summaries_of_sources


def ter_row(work, texts, **options):
    peers = races.sacrebleu_call(*texts, "TER", **options)
    ours = races.ours(*texts, ["ter"], ter_options=",".join(options) or None)
    return race(work, "Python", ours, peers, count=len(texts[0]), unit="pairs", target=50)


def ter_rows():
    german = lines("wmt22/de-en.Online-A.txt"), lines("wmt22/de-en.refA.txt")
    yield ter_row("TER", single(*german))
    paragraphs = ([" ".join(texts[i : i + 8]) for i in range(0, 160, 8)] for texts in german)
    yield ter_row("TER, paragraphs of 8 sentences", single(*paragraphs))
    chinese = lines("wmt22/en-zh.Online-A.txt")[:200], lines("wmt22/en-zh.refA.txt")[:200]
    yield ter_row("TER, Chinese", single(*chinese), normalized=True, asian_support=True)


def repeats_in_python(summaries):
    """The mean length, distinct2 and repetition2."""
    lengths, distinct, repeated = [], [], []
    for words in map(str.split, summaries):
        pairs = Counter(pairwise(words))
        lengths.append(len(words))
        distinct.append(len(pairs) / (len(words) - 1))
        repeated.append(sum(times > 1 for times in pairs.values()) / len(pairs))
    return [fmean(lengths), fmean(distinct), fmean(repeated)]


def wording_row(work, names, peers, *columns):
    def ours(summaries, sources=None):
        scores = textmetrics.score(summaries, None, names, source=sources, compat=True, jobs=1)
        return [scores[name]["value"] for name in names]

    calls = {name: races.on_new(call, *columns) for name, call in peers.items()}
    return race(work, "Python", races.on_new(ours, *columns), calls, count=len(columns[0]))


def wording_rows():
    summaries, sources = summaries_of_sources(1000)
    names, peers = ["length", "distinct2", "repetition2"], {"a Python script": repeats_in_python}
    yield wording_row("Length, distinct and repeated bigrams", names, peers, summaries)
    score = summ_eval_stats.scorer()
    peers = {"summ-eval": lambda *texts: list(map(fmean, zip(*map(score, *texts), strict=True)))}
    work = "Those of summ-eval: fragments, and novel and repeated n-grams"
    yield wording_row(work, list(summ_eval_stats.KEYS), peers, summaries, sources)


def rows():
    with one_core():
        yield from ter_rows()
        yield from wording_rows()
