"""TER, and BLEU's settings and lengths, against sacreBLEU: on every segment of WMT22, and on seeded
random texts, some long enough for the band and the limit on shifts to change the result."""

import itertools
import logging
import random

import sacrebleu

import textmetrics
from bench import Unavailable, check_equal, lines
from text_checks import check, random_rows

OPTIONS = ["case_sensitive", "normalized", "no_punct", "asian_support"]
CHINESE = ["normalized", "asian_support"]


def ter_of(options):
    return sacrebleu.TER(**dict.fromkeys(options, True))


def check_ter(what, rows, options, theirs=None, compat=True):
    """Each segment, and the whole from sacreBLEU's counts for them."""
    scorer, found = ter_of(options if theirs is None else theirs), []

    def expected(prediction, references):
        found.append(scorer.sentence_score(prediction, references))
        return [found[-1].score]

    settings = {"ter_options": ",".join(options) or None, "compat": compat}
    check(f"TER, {what} {' '.join(options)}".strip(), rows, ["ter"], expected, 1e-9, **settings)
    whole = textmetrics.score(*zip(*rows, strict=True), ["ter"], **settings)["ter"]["value"]
    edits, length = sum(s.num_edits for s in found), sum(s.ref_length for s in found)
    check_equal(whole, 100 * edits / length, f"corpus TER, {what}")


def moved_phrases(seed, count):
    """Copies with phrases moved, dropped and added, of up to 60 times or a 60th of the length."""
    source = random.Random(seed)
    for _ in range(count):
        words = [f"w{i}" for i in range(source.choice([3, 12, 200, 200]))]
        original = source.choices(words, k=source.choice([2, 10, 30, 60, 130]))
        copy = list(original)
        for _ in range(source.choice([1, 3, 8])):
            at, size = source.randrange(len(copy) + 1), source.choice([1, 2, 3, 5, 12, 30, 120])
            phrase, copy[at : at + size] = copy[at : at + size], []
            to = source.randrange(len(copy) + 1)
            copy[to:to] = source.choice([phrase, phrase, [], source.choices(words, k=size)])
        pair = source.sample([" ".join(original), " ".join(copy)], 2)
        yield pair[0], pair[1:]


def check_bleu(what, rows):
    predictions, references = zip(*rows, strict=True)
    streams = list(zip(*references, strict=True))
    for tokenizer, lowercase in itertools.product(["13a", "zh", "char", "none"], [False, True]):
        theirs = sacrebleu.BLEU(lowercase, tokenize=tokenizer).corpus_score(predictions, streams)
        names = ["bleu", "brevity_penalty", "length_ratio"]
        settings = {"compat": True, "tokenizer": tokenizer, "lowercase": lowercase}
        ours = textmetrics.score(predictions, references, names, **settings)
        own = [ours[name]["value"] for name in names] + [ours["bleu"][key] for key in names[1:]]
        check_equal(own, [theirs.score, *[theirs.bp, theirs.ratio] * 2], f"{what}: {settings}")
    theirs = sacrebleu.CHRF(lowercase=True).corpus_score(predictions, streams).score
    ours = textmetrics.score(predictions, references, ["chrf"], compat=True, lowercase=True)
    check_equal(ours["chrf"]["value"], theirs, f"{what}: chrF in lower case")
    print(f"BLEU, its penalty and its ratio, {what}: all settings agree")


def wmt(pair, system, *references):
    streams = [lines(f"wmt22/{pair}.{name}.txt") for name in references]
    rows = zip(lines(f"wmt22/{pair}.{system}.txt"), *streams, strict=True)
    return [(prediction, texts) for prediction, *texts in rows]


def check_wmt():
    german, chinese = (
        wmt("de-en", "Online-A", "refA", "refB"),
        wmt("en-zh", "Online-A", "refA", "refB"),
    )
    for system in ("LT22", "Online-B"):
        check_ter(f"de-en {system}", wmt("de-en", system, "refA"), [])
        check_ter(f"de-en {system} by default", wmt("de-en", system, "refB"), [], compat=False)
    check_ter("de-en with two references", german, [])
    check_ter("de-en with two references", german, OPTIONS[:3])
    check_ter("en-zh with two references", chinese, [])
    check_ter("en-zh with two references", chinese, CHINESE)
    check_ter("en-zh", wmt("en-zh", "Online-A", "refA")[:300], OPTIONS)
    # The few references that are mostly in Latin letters are split at their spaces.
    mostly_chinese = [
        (p, r[:1]) for p, r in chinese[:300] if " " not in r[0] and not r[0].isascii()
    ]
    check_ter("en-zh by default", mostly_chinese, [], theirs=CHINESE, compat=False)
    paragraphs = [german[start : start + 8] for start in range(0, 160, 8)]
    joined = [
        (" ".join(p for p, _ in rows), [" ".join(r[0] for _, r in rows)]) for rows in paragraphs
    ]
    check_ter("de-en in paragraphs", joined, [])
    check_bleu("de-en", wmt("de-en", "LT22", "refA", "refB"))
    check_bleu("en-zh", chinese[:500])


logging.disable(logging.WARNING)
tricky = list(random_rows(4, 800, sizes=[0, 1, 3, 8, 20], more=["'s", "it's", "\n-", "、", "ｶ"]))
for size in range(len(OPTIONS) + 1):
    for chosen in itertools.combinations(OPTIONS, size):
        if "asian_support" not in chosen or {"normalized", "no_punct"} & set(chosen):
            check_ter("random texts", tricky, chosen)
check_ter("moved phrases", list(moved_phrases(5, 120)), [])
check_bleu("random texts", [(prediction, references[:1]) for prediction, references in tricky])
try:
    check_wmt()
except Unavailable as cause:
    print(f"skipped WMT22: {cause}")
