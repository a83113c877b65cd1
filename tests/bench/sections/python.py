"""ROUGE from Python.

The pairs are 11,490 CNN/DailyMail summaries, with a sentence on each line, scored with
`compat=True`. A batch is one call; a loop calls `RougeScorer.score` for each pair. rouge-rust has
no ROUGE-Lsum and no stemmer, so it races only on the other three. Imports are timed inside a new
interpreter. The other families' Python rows are in their own sections.
"""

import compileall
import sys
from functools import partial
from statistics import fmean

import textmetrics
from bench import Timed, lines, one_core, peer, race, run, timed

rouge_rs = peer("rouge_score_rs.rouge_scorer")
rouge_rust = peer("fast_rouge")

THREE = ["rouge1", "rouge2", "rougeL"]
FOUR = [*THREE, "rougeLsum"]
SETTINGS = {
    "ROUGE-1, -2, -L": (THREE, False),
    "ROUGE-1, -2, -L, -Lsum": (FOUR, False),
    "ROUGE-1, -2, -L, -Lsum, stemmed": (FOUR, True),
}


def means(call, types):
    """Times a call that scores each pair, leaving out the averaging that checks its values."""
    result = timed(call)
    values = [fmean(row[name].fmeasure for row in result.value) for name in types]
    return Timed(values, result.seconds)


def our_batch(references, predictions, types, stem):
    scores = textmetrics.score(predictions, references, types, stem=stem, compat=True)
    return [scores[name]["value"] for name in types]


def rouge_rust_batch(references, predictions):
    result = timed(lambda: rouge_rust.score_batch_flat(references, predictions))
    values = [fmean(getattr(result.value, f"{name}_fmeasure")) for name in THREE]
    return Timed(values, result.seconds)


def batch(work, pairs, types, stem):
    def rouge_rs_batch():
        return means(partial(rouge_rs.RougeScorer(types, stem).score_batch, *pairs), types)

    peers = {"rouge-score-rs": rouge_rs_batch}
    if types == THREE:
        peers["rouge-rust"] = partial(rouge_rust_batch, *pairs)
    ours = partial(our_batch, *pairs, types, stem)
    return race(work, "Python", ours, peers, target=4, count=len(pairs[0]), unit="pairs")


def loop(work, pairs, types, stem):
    def each(score):
        return means(lambda: list(map(score, *pairs)), types)

    peers = {"rouge-score-rs": lambda: each(rouge_rs.RougeScorer(types, stem).score)}
    if types == THREE:
        peers["rouge-rust"] = lambda: each(rouge_rust.score)
    ours = partial(each, textmetrics.RougeScorer(types, stem, compat=True).score)
    return race(work, "Python", ours, peers, count=len(pairs[0]), unit="pairs")


def import_time(module):
    clock = "time.perf_counter()"
    program = f"import time; start = {clock}; import {module}; print({clock} - start)"
    return Timed(None, float(run(sys.executable, "-c", program)))


def rows():
    names = "cnndm/reference.txt", "cnndm/simcls.txt"
    pairs = [[line.replace(" . ", " .\n") for line in lines(name)] for name in names]
    for title, settings in SETTINGS.items():
        yield batch(f"{title}: a batch, all cores", pairs, *settings)
        with one_core():
            yield batch(f"{title}: a batch, one core", pairs, *settings)
            yield loop(f"{title}: a loop of single calls", pairs, *settings)
    headlines = [[" ".join(text.split()[:10]) for text in column] for column in pairs]
    with one_core():
        work = "ROUGE-1, -2, -L, -Lsum"
        yield batch(f"{work}: a batch of 10 pairs", [texts[:10] for texts in pairs], FOUR, False)
        yield batch(f"{work}: a batch of ten-word texts", headlines, FOUR, False)
        yield loop(f"{work}: a loop over ten-word texts", headlines, FOUR, False)
    compileall.compile_dir(textmetrics.__path__[0], quiet=True)  # as pip does on installing
    ours, json = partial(import_time, "textmetrics"), partial(import_time, "json")
    yield race("`import textmetrics`", "Python", ours, {"`import json`": json}, target=1)
