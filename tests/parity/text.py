"""Checks the text metrics against their reference tools, item by item: on every pair of the real
summaries, and on seeded random texts that are full of what tokenisers get wrong."""

import logging
import random
import unicodedata
from functools import partial

import jiwer
import sacrebleu
from rapidfuzz.distance import OSA, Levenshtein
from rouge_metric import PyRouge
from rouge_score import rouge_scorer, tokenize

import squad
import text_races
import textmetrics
from bench import Unavailable, check_equal, data, lines, records
from text_checks import check, random_rows

STARTS = "b y ab yy cr oy hop fil geo sky tr ee contr gener a1 condit"
ENDINGS = """s ies sses ed eed ied ing y at bl iz ll zz tt ational tional enci anci izer bli alli
    entli eli ousli ization ation ator alism iveness fulness ousness aliti iviti biliti fulli
    logi icate ative alize iciti ical ful ness al ance ence er ic able ible ant ement ment ent
    sion tion ion ou ism ate iti ous ive ize e ly w x"""


def long_rows(seed, count):
    """Edited copies, from all but identical to unrelated, which exercise the bands."""
    source = random.Random(seed)
    for _ in range(count):
        letters = source.choice(["ab", "abcdefgh", "абвгдежзиклмнопрстуф"])
        original = source.choices(letters, k=source.choice([600, 1500, 4000, 12_000]))
        copy = list(original)
        for _ in range(source.choice([2, 10, 100, 1000, 10_000])):
            at, run = source.randrange(len(copy) + 1), source.choice([1] * 20 + [70, 700])
            added = source.choices(letters, k=run)
            old, new = source.choice(
                [(run, []), (0, added), (run, added), (2, copy[at : at + 2][::-1])]
            )
            copy[at : at + old] = new
        yield "".join(original), ["".join(copy)]


def check_rouge(what, rows, types):
    names = [name + part for name in types for part in ("_precision", "_recall", "")]
    for stem in (False, True):
        scorer = rouge_scorer.RougeScorer(types, use_stemmer=stem)

        def expected(prediction, references, scorer=scorer):
            scores = scorer.score_multi(references, prediction)
            return [value for name in types for value in scores[name]]

        check(what + ", stemmed" * stem, rows, names, expected, stem=stem, compat=True)


def check_skip_bigrams(rows):
    def expected(prediction, references):
        texts = [[[tokenize.tokenize(text, None)]] for text in (prediction, references[0])]
        values = []
        for gap, kind in ((None, "s*"), (1, "s1"), (4, "s4"), (4, "su4")):
            scorer = PyRouge(rouge_n=(), rouge_l=False, rouge_s=True, rouge_su=True, skip_gap=gap)
            values.append(scorer.evaluate_tokenized(texts[0], [texts[1]])[f"rouge-{kind}"]["f"])
        return values

    names = ["rougeS", "rougeS1", "rougeS4", "rougeSU4"]
    check("ROUGE-S", [(p, r[:1]) for p, r in rows], names, expected, compat=True)


def check_stems():
    """Scores made-up words against everything that their stems could be."""
    source = random.Random(3)
    starts, endings = STARTS.split(), ENDINGS.split()
    scorer = rouge_scorer.RougeScorer(["rouge1"], use_stemmer=True)
    rows = []
    for _ in range(10_000):
        word = source.choice(starts) + "".join(source.choices(endings, k=source.randint(1, 3)))
        cuts = [word[:size] + end for size in range(1, len(word) + 1) for end in ("", "e", "i")]
        rows.append((" ".join(cuts), [f"{word} " * len(cuts)]))

    def expected(prediction, references):
        return [scorer.score(references[0], prediction)["rouge1"].fmeasure]

    check("Porter stems", rows, ["rouge1"], expected, stem=True, compat=True)


def check_edits(what, rows, prepare, **options):
    def expected(prediction, references):
        prediction, *references = map(prepare, (prediction, *references))
        return [
            min(Levenshtein.distance(prediction, text) for text in references),
            max(Levenshtein.normalized_similarity(prediction, text) for text in references),
            min(OSA.distance(prediction, text) for text in references),
            min(jiwer.cer(text, prediction) for text in references),
        ]

    check(what, rows, ["levenshtein", "edit_similarity", "osa", "cer"], expected, **options)


def check_translation(rows):
    pairs = [(prediction, references[:1]) for prediction, references in rows]
    scorers = [("chrf", None, sacrebleu.CHRF()), ("chrf++", None, sacrebleu.CHRF(word_order=2))]
    for tokenizer in ("13a", "intl", "zh", "char"):
        scorers.append(
            ("bleu", tokenizer, sacrebleu.BLEU(tokenize=tokenizer, effective_order=True))
        )
    for name, tokenizer, scorer in scorers:
        options = {"compat": True, "tokenizer": tokenizer}
        what = f"{name} {tokenizer or ''}".strip()
        check(
            what,
            rows,
            [name],
            lambda *row, s=scorer: [s.sentence_score(*row).score],
            1e-9,
            **options,
        )
        predictions, references = zip(*pairs, strict=True)
        corpus = scorer.corpus_score(predictions, [[row[0] for row in references]]).score
        own = textmetrics.score(predictions, references, [name], **options)[name]["value"]
        check_equal(own, corpus, f"corpus {what}")


def check_random_texts():
    rows = list(random_rows(1, 4000))
    check_rouge("ROUGE", rows, ["rouge1", "rouge2", "rouge3", "rouge9", "rougeL", "rougeLsum"])
    check_skip_bigrams(rows[:500])
    check_stems()
    with_long = [*rows, *long_rows(2, 300)]
    for path in text_races.PATHS:
        on_this_path = partial(check_edits, f"edits, {path}", with_long, str, compat=True)
        try:
            text_races.on_path(path, on_this_path)()
        except Unavailable as cause:
            print(f"skipped: {cause}")
    check_edits("edits in NFC", rows, lambda text: unicodedata.normalize("NFC", text))
    check("WER", rows, ["wer"], lambda p, r: [min(jiwer.wer(t, p) for t in r)], compat=True)
    check("SQuAD", rows, ["squad_em", "squad_f1"], squad.scores, compat=True)
    check_translation(rows)


def real_summaries():
    cnndm = list(zip(lines("cnndm/simcls.txt"), lines("cnndm/reference.txt"), strict=True))
    yield "cnndm", [(p, [r]) for p, r in cnndm]
    yield (
        "cnndm in lines",
        [(p.replace(" . ", " .\n"), [r.replace(" . ", " .\n")]) for p, r in cnndm],
    )
    items = {item["id"]: [item["reference"]] for item in records("realsumm/items.jsonl")}
    files = sorted(data("realsumm/outputs").iterdir())
    outputs = [row for file in files for row in records(f"realsumm/outputs/{file.name}")]
    yield "realsumm", [(row["prediction"], items[row["id"]]) for row in outputs]
    yield (
        "squality",
        [(row["prediction"], row["references"]) for row in records("squality/bart-dpr.jsonl")],
    )


logging.disable(logging.WARNING)
check_random_texts()
try:
    for name, pairs in real_summaries():
        check_rouge(name, pairs, ["rouge1", "rouge2", "rougeL", "rougeLsum"])
except Unavailable as cause:
    print(f"skipped the real summaries: {cause}")
