"""Text metrics

In memory, on one core. ROUGE, the edit distances and WER score the CNN/DailyMail summaries (ROUGE
with each sentence on its own line), BLEU and chrF the WMT22 translations, and SQuAD its answers.
Every call gets new strings, so that no cache serves it.
"""

from statistics import fmean

import squad
import text_races as races
from bench import Unavailable, lines, one_core, race, records

FOUR = ["rouge1", "rouge2", "rougeL", "rougeLsum"]


def row(work, count, calls, only=None, **options):
    ours, peers = calls
    peers = {only: peers[only]} if only else peers
    return race(work, "Python", ours, peers, count=count, unit="pairs", **options)


def rouge_rows(predictions, references):
    predictions = [text.replace(" . ", " .\n") for text in predictions]
    references = [[text.replace(" . ", " .\n")] for (text,) in references]
    count, sample = len(predictions), 2000  # rouge-score would take most of a minute on them all
    for stem in (False, True):
        work = "ROUGE-1, -2, -L and -Lsum" + ", stemmed" * stem
        some = predictions[:sample], references[:sample]
        yield row(
            work, sample, races.rouge_calls(*some, FOUR, stem=stem, original=True), target=300
        )
        yield row(
            work, count, races.rouge_calls(predictions, references, FOUR, stem=stem), target=4
        )
    calls = races.rouge_calls(predictions, references, FOUR[:3])
    for name in ("rouge-rust", "rouge-score-rs"):
        yield row("ROUGE-1, -2 and -L", count, calls, only=name, target=4)


def edit_rows(predictions, references):
    count = len(predictions)
    ours, peers = races.distance_calls(predictions, references)
    for path, name in races.PATHS.items():
        calls, target = (races.on_path(path, ours), peers), 2 if path == "avx512" else 1
        try:
            yield row(f"Levenshtein, {name}", count, calls, target=target)
        except Unavailable:
            continue
    yield row("OSA", count, races.distance_calls(predictions, references, "osa"))
    yield row("WER", count, races.wer_calls(predictions, references))
    yield row("WER, 10 pairs", 10, races.wer_calls(predictions[:10], references[:10]), budget=0.1)


def translation_rows():
    texts = lines("wmt22/de-en.Online-A.txt"), [[text] for text in lines("wmt22/de-en.refA.txt")]
    count, few = len(texts[0]), [column[:10] for column in texts]
    for name, calls in (("BLEU", races.bleu_calls), ("chrF", races.chrf_calls)):
        yield row(name, count, calls(*texts, original=True), target=50)
        yield row(name, count, calls(*texts), budget=0.2)
        yield row(f"{name}, 10 pairs", 10, calls(*few), budget=0.02)
    yield row("chrF++", count, races.chrf_calls(*texts, words=True), target=50)


def squad_row():
    def by_definition(predictions, references):
        scores = list(map(squad.scores, predictions, references))
        return [fmean(column) for column in zip(*scores, strict=True)]

    answers = records("squad/bert-ensemble.jsonl")
    texts = [[answer[field] for answer in answers] for field in ("prediction", "references")]
    ours = races.ours(*texts, ["squad_em", "squad_f1"], compat=True)
    peers = {"the script's method in Python": races.on_new(by_definition, *texts)}
    return row("SQuAD exact match and F1", len(answers), (ours, peers), budget=0.1)


def rows():
    summaries = lines("cnndm/simcls.txt"), [[text] for text in lines("cnndm/reference.txt")]
    with one_core():
        yield from rouge_rows(*summaries)
        yield from edit_rows(*summaries)
        yield from translation_rows()
        yield squad_row()
