"""The C interface.

A small C program, `tests/tools/time_library.c`, times one evaluator from its creation to its
result, on one core, with the texts in memory. The peers are called from Python on the same texts:
CNN/DailyMail summaries, and WMT22 German-English translations for BLEU. Rows that name a shape use
the texts of the section on other shapes. The program runs once, in a new process, with `compat`
set, so it checks the UTF-8 but, like the peers, does not normalise it. On short texts
that check and the decoding take much of the time, and RapidFuzz, which reads Python's strings as
they are, does neither.
"""

from functools import partial
from pathlib import Path
from statistics import fmean

from bench import Timed, lines, one_core, peer, race, run, timed
from text_inputs import shapes

rouge_rs = peer("rouge_score_rs.rouge_scorer")
rapidfuzz = peer("rapidfuzz")
bleuscore = peer("bleuscore")
werx = peer("werx")

ROUGE = ["rouge1", "rouge2", "rougeL", "rougeLsum"]


def rouge(predictions, references):
    result = timed(lambda: rouge_rs.RougeScorer(ROUGE).score_batch(references, predictions))
    values = [fmean(row[name].fmeasure for row in result.value) for name in ROUGE]
    return Timed(values, result.seconds)


def levenshtein(predictions, references):
    distance = rapidfuzz.distance.Levenshtein.distance
    return [rapidfuzz.process.cpdist(predictions, references, scorer=distance).mean()]


def wer(predictions, references):
    return [werx.wer(references, predictions)]


def bleu(predictions, references):
    nested = [[reference] for reference in references]
    result = timed(lambda: bleuscore.compute(nested, predictions, ref_len_method="closest"))
    return Timed([100 * result.value["bleu"]], result.seconds)


def row(work, metrics, texts, name, theirs, target=2):
    files = [Path("predictions"), Path("references")]
    for file, column in zip(files, texts, strict=True):
        file.write_text("".join(f"{text}\0" for text in column))

    def ours():
        seconds, *values = map(float, run("time-library", *files, *metrics).split())
        return Timed(values, seconds)

    peers = {name: partial(theirs, *texts)}
    return race(work, "C", ours, peers, target=target, count=len(texts[0]), unit="pairs")


def rows():
    summaries = [lines("cnndm/simcls.txt"), lines("cnndm/reference.txt")]
    sentences = [[line.replace(" . ", " .\n") for line in column] for column in summaries]
    # werx also splits words at no-break spaces, which jiwer, the reference, does not.
    words = [[" ".join(line.split()) for line in column] for column in summaries]
    translations = [lines("wmt22/de-en.Online-A.txt"), lines("wmt22/de-en.refA.txt")]
    with one_core():
        yield row("ROUGE-1, -2, -L, -Lsum", ROUGE, sentences, "rouge-score-rs", rouge, target=4)
        yield row("Levenshtein", ["levenshtein"], summaries, "rapidfuzz", levenshtein)
        yield row("WER", ["wer"], words, "werx", wer)
        yield row("BLEU", ["bleu"], translations, "bleuscore", bleu)
        for shape, (predictions, references) in shapes():
            if shape in ("headlines", "Chinese", "Russian"):
                texts = [predictions, [only for (only,) in references]]
                yield row(f"Levenshtein, {shape}", ["levenshtein"], texts, "rapidfuzz", levenshtein)
                yield row(f"WER, {shape}", ["wer"], texts, "werx", wer)
