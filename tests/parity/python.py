"""RougeScorer with compat=True against rouge-score, pair by pair, under each of its options."""

from itertools import product

import nltk
from nltk.tokenize.punkt import PunktSentenceTokenizer
from rouge_score import rouge_scorer

import textmetrics
from bench import check_equal, lines

TYPES = ["rouge1", "rouge2", "rouge4", "rougeL", "rougeLsum"]
PAIRS = 200


class Spaces:
    """Keeps case and punctuation, and leaves a newline inside its token."""

    def tokenize(self, text):
        return text.split(" ")


def texts(name):
    real = [line.replace(" . ", " .\n", 1) for line in lines(name)[:PAIRS]]
    return [*real, "", "\n", "İs K café", "кот спит", "a b\n\na b"]


# Untrained, so that NLTK has no model to download; both sides call it.
nltk.sent_tokenize = PunktSentenceTokenizer().tokenize
predictions, references = texts("cnndm/simcls.txt"), texts("cnndm/reference.txt")
for options in product([False, True], [False, True], [None, Spaces()]):
    ours = textmetrics.RougeScorer(TYPES, *options, compat=True)
    theirs = rouge_scorer.RougeScorer(TYPES, *options)
    for row, prediction in enumerate(predictions):
        target, targets = references[row], [references[row - 1], references[row]]
        what = f"row {row} with {options}"
        check_equal(ours.score(target, prediction), theirs.score(target, prediction), what, 0)
        best = ours.score_multi(targets, prediction), theirs.score_multi(targets, prediction)
        check_equal(*best, what, 0)
print(f"python: {len(predictions)} pairs equal rouge-score exactly, under 8 sets of options")
